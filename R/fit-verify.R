#' Is each expert what it is said to be?
#'
#' Compares experts with trusted *references*, such as a gateway's endpoints with the makers' own.
#' It chooses the tasks, stops by itself, and names the experts that are proved not as claimed. With
#' probability at least `1 - delta`, every verdict and every limit is right. One reference and one
#' suspect are enough. [audit_groups()] keeps watch afterwards, and `vignette("endpoints")` has the
#' whole job.
#'
#' @section What is proved:
#' Think of the answer that each expert would first give to each task. An expert's *excess* for a
#' model says how much less often it agrees with that model's references than they agree with each
#' other. If they agree on 90% of the tasks and it agrees with them on 72%, its excess is
#' `1 - 72 / 90`, or 0.2. A true copy has about 0, however noisy the references show the model to
#' be. One that gives junk on a fifth of its calls has about 0.2. Only answers that differ count, so
#' a cheaper model that gives the same answer to nine prompts in ten has an excess of only 0.1.
#' References have an excess too, which is a little below 0, since each is compared with itself
#' among the others. For amounts, agreement is one less the squared distance, on a scale from 0 to
#' 1.
#'
#' Each verdict says what is proved of an expert, over all the tasks:
#' * `"labelled"`: its excess for that model is at most the `tolerance`, and no other model is
#'   nearer.
#' * `"unlike all"`: its excess is above the tolerance for every model.
#' * `"mixed"`: it lies more than the tolerance of the way from its nearest model to another, as
#'   when some calls go there.
#' * `"undecided"`: nothing is proved. It lies close to the tolerance, or the budget or the rounds
#'   ran out.
#'
#' It is a run of [method_nearest()], whose page says how failed queries count. The one assumption
#' is that no answer depends on which tasks are asked, or when. An endpoint that can tell a test
#' from real traffic is beyond any test, so use prompts like your own.
#'
#' @section The references:
#' A model's only reference is asked each task twice, to learn how often it
#' agrees with itself. A recorded table or a cache cannot show that, so there give two. The run
#' stops early, with a warning and no verdict, if the references are of no use. `fit$checks` then
#' lists them under one of these:
#' * `constant_reference`: it gives the same reply to nearly every task.
#' * `unequal_references`: those of one name are plainly not one model. If they often differ, each
#'   is asked up to 20 such tasks again, to tell that from noise.
#' * `erratic_references`: they agree so seldom that luck alone would take a true copy past the
#'   tolerance.
#'
#' @param bandit A bandit, such as from [bandit_chat()], or a table of recorded answers as for
#'   [bandit_replay()]: with the columns `expert`, `task` and `value`, or a row for each expert. Its
#'   answers must be `categorical`, or have `bounds`.
#' @param references The models' names, named by expert, such as
#'   `c(ref1 = "large", ref2 = "small")`. If there is one model, the ids of its references will do.
#' @param claimed `NULL`, or the model that each other expert is said to be, named by expert. With
#'   one model, everyone is said to be that one.
#' @param tolerance A number between 0 and 1: the greatest excess of an expert who is as claimed.
#'   Think of it as the share of differing answers that you would accept. The default of 0.1 suits
#'   prompts on which models differ a third of the time. Give a reference for each model that might
#'   be served instead. The print then gives the excess between the models, and the tolerance should
#'   be at most half of that. Half the tolerance takes two to four times the queries.
#' @param delta A number between 0 and 1: the greatest allowed chance that anything is wrong.
#' @param budget `NULL` or a number: the most to spend, in queries or in the unit of the `prices`.
#'   `NULL` allows about three times what honest experts need, and a message gives that cap before
#'   anything is spent.
#' @param ... The `rounds` of [method_nearest()], and the `checkpoint` and `prices` of
#'   [cluster_experts()]. The prices are by task.
#' @return A [fit][banditclust_fit]. Its [tidy()][tidy.banditclust_fit] has these further columns.
#' * `claimed`, and `as_claimed`, which is `TRUE` if the expert has that label. It is `FALSE` if its
#'   excess for that model is proved to be above the tolerance, or it is mixed from that model, and
#'   otherwise `NA`. It is `NA` too if luck could give a true copy that excess, as when the model is
#'   noisy and the tasks are few.
#' * `excess`, an estimate, with the proved limits `excess_low` and `excess_high`. They are for the
#'   claimed model, or else for the nearest.
#'
#' `tidy(fit, "differences")` has the replies behind a verdict.
#' @examples
#' set.seed(1)
#' replies <- matrix(sample(LETTERS[1:4], 2 * 500, TRUE), 2)
#' served <- c(maker = 1, cheap = 2, fair = 1)
#' ask <- function(expert, task) replies[cbind(served[expert], task)]
#' endpoints <- bandit_function(ask, names(served), tasks = 500, categorical = TRUE)
#' fit <- verify_experts(endpoints, references = c(maker = "large"))
#' fit
#' head(tidy(fit, "differences"))
#' @export
verify_experts <- function(
  bandit,
  references,
  claimed = NULL,
  tolerance = 0.1,
  delta = 0.05,
  budget = NULL,
  ...
) {
  check_given(missing(bandit), "bandit")
  check_given(missing(references), "references")
  options <- list(...)
  if (!all(rlang::names2(options) %in% c("rounds", "checkpoint", "prices"))) {
    fail(
      "argument",
      "{.arg ...} takes only {.arg rounds}, {.arg checkpoint} and {.arg prices}, by name."
    )
  }
  bandit <- as_bandit(bandit, new_reading(categorical = if (has_only_text(bandit)) TRUE))
  references <- check_references(references, bandit$experts)
  models <- check_known(references, bandit$experts, c(1, Inf), "references")
  labels <- claimed_labels(claimed, models, bandit$experts)
  method <- method_nearest(
    options$rounds %||% 10,
    tolerance = check_between(tolerance, "tolerance")
  )
  cap <- budget %||%
    usual_cap(bandit, models, tolerance, check_between(delta, "delta"), options$prices)
  job <- list(prices = options$prices, known = references)
  plan <- new_plan(bandit, method, delta, cap, length(models$names), job = job)
  plan$labels <- labels
  if (is.null(budget) && is_paid(bandit)) {
    advise(
      "This spends at most {amount_text(cap)}
       {if (is.null(plan$prices)) 'queries' else 'in the unit of the prices'},
       and usually a third of that. Give {.arg budget} for another cap."
    )
  }
  run_from_start(bandit, plan, options$checkpoint)
}

# Replies are options, although cluster_experts() leaves text out unless it is told so.
has_only_text <- function(x) {
  is_plain_table(x) &&
    if (is.matrix(x)) is.character(x) else is_text(x[["value"]] %||% x[[length(x)]])
}

# As model names that are named by expert.
check_references <- function(references, experts) {
  if (!is.atomic(references) || length(references) == 0) {
    refuse(
      "references",
      'model names that are named by expert, as in `c(ref1 = "large")`',
      references
    )
  }
  if (!is.null(names(references))) {
    return(references)
  }
  ids <- experts[locate(references, experts, "references", distinct = TRUE)]
  stats::setNames(rep(unnamed_model, length(ids)), id_text(ids))
}

# By expert: the place of its claimed model among the `models`' names. NULL if none is claimed.
claimed_labels <- function(claimed, models, experts) {
  said <- check_known(claimed, experts, c(1, Inf), "claimed")
  if (is.null(said) && length(models$names) > 1) {
    return(NULL)
  }
  unknown <- setdiff(said$names, models$names)
  if (length(unknown) > 0) {
    fail(
      "argument",
      "{.arg claimed} has {some(quoted(unknown))}, for which there is no reference.",
      i = "The {.arg references} are of {some(quoted(models$names), 10)}."
    )
  }
  labels <- rep(if (length(models$names) == 1) 1L else NA_integer_, length(experts))
  labels[said$expert] <- match(said$names, models$names)[said$name]
  at_odds <- models$expert[which(labels[models$expert] != models$name)]
  if (length(at_odds) > 0) {
    fail(
      "argument",
      "{.arg claimed} contradicts {.arg references} on {some(quoted(id_text(experts[at_odds])))}."
    )
  }
  replace(labels, models$expert, models$name)
}

# An honest expert answers about twice log(n / delta) / tolerance tasks. One at twice the tolerance
# may need many times that, and the references must keep up with it.
usual_cap <- function(bandit, models, tolerance, delta, prices) {
  experts <- length(bandit$experts)
  tasks <- length(bandit$tasks)
  unit <- log(experts / delta) / tolerance
  answers <- sum(pmax(2, tabulate(models$name)))
  suspects <- experts - length(models$expert)
  queries <- suspects * min(tasks, 6 * unit) + answers * min(tasks + 20, 15 * unit)
  cost <- queries * mean(check_prices(prices, bandit$tasks) %||% 1)
  step <- 10^(floor(log10(cost)) - 1)
  signif(ceiling(cost / step) * step, 3)
}
