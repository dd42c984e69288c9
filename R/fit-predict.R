#' Label other experts from their recorded answers
#'
#' Applies a fit of [method_mixture()] or [method_once()] to answers that are already at hand. The
#' fit does not learn from them. As in the fit, the confidence is the model's, and has no guarantee.
#'
#' @param object A [fit][banditclust_fit] of a mixture.
#' @param newdata A table of answers, long or wide, as for [bandit_replay()], or that function's
#'   result. Tasks are matched by id, and unknown ones are left out with a message. Cells may be
#'   missing or repeated. A value far beyond those that the fit has seen draws a warning.
#' @param ... Not used.
#' @return A data frame with each `expert`, its `group` and the `confidence` in that. Both are `NA`
#'   for an expert with no answer on a task that the fit has seen vary.
#' @examples
#' set.seed(1)
#' known <- sample(102, 80)
#' fit <- cluster_experts(bandit_replay(senate109$votes[known, ]), 0.05, method_once(), 1600)
#' labels <- predict(fit, senate109$votes[-known, ])
#' table(labels$group, senate109$members$party[-known])
#' @export
predict.banditclust_fit <- function(object, newdata, ...) {
  check_unused(...)
  fit <- check_fit(object)
  model <- mixture_model(fit)
  check_given(missing(newdata), "newdata")
  table <- answers_table(newdata, "newdata")
  if (all(is.na(match_ids(table$tasks, fit$tasks)))) {
    fail("data", "{.arg newdata} has none of the fit's tasks: {some(quoted(id_text(fit$tasks)))}.")
  }
  answers <- on_known_ids(table, fit["tasks"], "newdata")
  check_within_bounds(c(table["experts"], fit["tasks"], answers), NULL, "newdata")
  answers <- take(answers, model$tasks$high[answers$task] > model$tasks$low[answers$task])
  warn_of_strange(answers, model$tasks, table$experts, fit$tasks)
  scores <- matrix(NA_real_, length(table$experts), fit$k)
  if (length(answers$value) > 0) {
    cells <- cell_means(take(answers, order(answers$task, answers$expert, method = "radix")))
    for (group in seq_len(fit$k)) {
      sums <- rowsum(log_densities(model, cells, group), cells$expert, reorder = FALSE)
      scores[unique(cells$expert), group] <- log(model$share[group]) + sums
    }
  }
  new_frame(
    expert = table$experts,
    group = max.col(scores, "first"),
    confidence = 1 / rowSums(exp(scores - row_maxima(scores)))
  )
}

warn_of_strange <- function(answers, ranges, experts, tasks) {
  low <- ranges$low[answers$task]
  high <- ranges$high[answers$task]
  at <- which(pmax(low - answers$value, answers$value - high) > 2 * (high - low))
  if (length(at) > 0) {
    first <- take(answers, at[1]) # nolint: object_usage_linter. The message uses it.
    caution(
      c(
        "{.arg newdata} has {counted(length(at), 'value')} far beyond what the fit has seen.",
        x = "Expert {quoted(experts[first$expert])} has {first$value} on task
             {quoted(tasks[first$task])}.",
        i = "Each counts as the nearest likely value. If it means no answer, make it NA."
      ),
      "wild"
    )
  }
}

mixture_model <- function(fit) {
  if (is.null(fit$confidence)) {
    fail(
      "argument",
      c(
        "{.fn predict} needs a mixture, not a fit of the {method_traits(fit$method)$title}.",
        i = "To label more experts with the guarantee, use {.fn add_experts}.",
        i = "To label recorded answers, fit {.fn method_mixture}."
      )
    )
  }
  if (!is.null(fit[["model"]])) {
    return(fit$model)
  }
  # Before format 4 a fit kept no model, but one that stopped has its cells.
  if (is.null(fit$resume)) {
    fail(
      "argument",
      c("This fit is from a release that kept no model.", i = "Run it again, and use that fit.")
    )
  }
  run <- stored_run(fit)
  source <- new_bandit("function", fit$experts, fit$tasks, fit$sigma)
  stored_fit(source, run$plan, run$state, fit$journal)$model
}

# As log_density() in src/core/methods/mixture/mixture.cpp, up to a constant.
log_densities <- function(model, cells, group) {
  task <- take(model$tasks, cells$task)
  own <- lapply(model[c("mean", "variance", "doubt")], function(x) x[cells$task, group])
  value <- pmin(pmax(cells$mean, task$low), task$high)
  worth <- cells$draws / (1 + (cells$draws - 1) * pmax(0.03, task$lasting))
  share_of_highs <- function(mean) pmin(pmax((mean - task$low) / (task$high - task$low), 0), 1)
  highs <- share_of_highs(value)
  chance <- 0.01 + 0.98 * share_of_highs(own$mean)
  ifelse(
    task$two_valued == 1,
    (highs * log(chance) + (1 - highs) * log1p(-chance)) *
      worth /
      (1 + (worth - 1) * own$doubt / (1 + own$doubt)),
    stats::dnorm(value, own$mean, sqrt(own$variance * (1 / worth + own$doubt)), log = TRUE)
  )
}
