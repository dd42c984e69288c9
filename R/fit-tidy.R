#' A fit as data frames
#'
#' These give a fit's experts, groups and totals as data frames. The columns are the same for every
#' method, with `NA` where one does not apply, so the results of several fits can be bound together.
#' Only a `tolerance` adds some. A study gives those of its [fit so far][study_result()].
#'
#' @param x,object A [fit][banditclust_fit] or a study.
#' @param what `"experts"`, `"groups"` or `"differences"`: what the rows are about.
#' @param data `NULL`, or a data frame or a matrix, long or wide, whose rows are about the fit's
#'   experts.
#' @param expert `NULL` to find the experts' ids in `data`, or a string: their column, or
#'   `"row.names"`.
#' @param ... Not used.
#' @return
#' * `fitted()`: `fit$groups`, an integer vector named by expert.
#' * `augment()`: `data` with each row's `.group`, `.group_name`, `.guess` and `.confidence`.
#'   Without `data`, there is a row for each `expert`. To label other experts, use
#'   [predict()][predict.banditclust_fit].
#' * `tidy()`: a row for each `expert`, with its `group`, `group_name` and `verdict`, its `queries`,
#'   and how many of those `failed`. `guess` is the likeliest group, also of an expert with no
#'   label. A mixture fills `confidence`, which is the chance of that group. The sequential method
#'   fills `task`, `draws` and `mean`, which are the answers behind the label. The verdict is
#'   `"labelled"`, `"unlike all"`, `"undecided"` or, under a tolerance, `"mixed"`. Only the first
#'   has a group. A tolerance adds the columns that [verify_experts()] describes.
#' * `tidy(x, "differences")`, under a tolerance: a row for each `expert` and `task` on which its
#'   `answer` is none of its references'. `expected` is their commonest answer, or their mean.
#' * `tidy(x, "groups")`: a row for each `group` (and `group_name`) on each `task` in use, the most
#'   telling first. It has the `mean` of `n` cells or draws, and their `sd`. On a categorical task
#'   that is the share of one `option`. The sequential method's guarantee covers its limits, `lower`
#'   and `upper`. A [method of your own][method_function()] has no rows.
#' * `glance()`: one row, with the `method`, the numbers of `experts`, `tasks` and `undecided`
#'   experts, and the fit's main fields. For a mixture, `expected_wrong` is the sum of
#'   `1 - confidence`. The `claim` is what is proved: the `"exact"` groups, agreement with the
#'   [`"cores"`][method_batched()], the [`"nearest"`][method_nearest()] centre, a `"match"` with it,
#'   or `"none"`.
#' @section Which row is whose:
#' `augment()` never guesses. It goes by the column `expert`, or by one that has the fit's ids.
#' Numbers can match by chance, so the rows of a table that has numbers for ids, or no ids, are
#' known by their answers, in any order. Without those, it takes a column only if its numbers are
#' plainly ids. Otherwise it refuses, until you give `expert`.
#' @examples
#' set.seed(1)
#' fit <- cluster_experts(iris[1:4], k = 3)
#' table(fitted(fit), iris$Species)
#' head(augment(fit, iris))
#' head(tidy(fit))
#' head(tidy(fit, "groups"))
#' rbind(glance(fit), glance(cluster_experts(iris[1:4], k = 2)))
#' @export
tidy.banditclust_fit <- function(x, what = c("experts", "groups", "differences"), ...) {
  x <- check_fit(x)
  what <- check_choice(what, "what", c("experts", "groups", "differences"))
  if (what != "experts") {
    return(if (what == "groups") group_means(x) else differences_of(x))
  }
  none <- rep(NA_real_, length(x$groups))
  columns <- list(
    expert = x$experts,
    group = unname(x$groups),
    guess = unname(x$guess),
    confidence = unname(x$confidence) %||% none,
    queries = unname(x$queries_by_expert),
    task = x$evidence$task %||% x$tasks[none],
    draws = x$evidence$draws %||% none,
    mean = x$evidence$mean %||% none,
    group_name = x$group_names[x$groups],
    verdict = verdicts(x),
    failed = unname(x$failed_by_expert)
  )
  do.call(new_frame, c(columns, method_traits(x$method)$columns(x)))
}

differences_of <- function(fit) {
  if (is.null(fit$method$tolerance)) {
    fail(
      "argument",
      "Only a fit with a {.arg tolerance} has differences. See {.fn verify_experts}."
    )
  }
  fit$differences %||% refitted(fit)$differences
}

#' @rdname tidy.banditclust_fit
#' @export
glance.banditclust_fit <- function(x, ...) {
  x <- check_fit(x)
  new_frame(
    method = method_traits(x$method)$label,
    status = x$status,
    guaranteed = x$guaranteed,
    delta = x$delta,
    experts = length(x$experts),
    tasks = length(x$tasks),
    undecided = sum(is.na(x$groups)),
    task = x$task,
    queries = x$queries,
    rounds = x$rounds,
    k = x$k,
    checked = x$checked,
    expected_wrong = expected_wrong(x),
    cost = x$cost,
    mistakes = x$mistakes,
    claim = if (x$guaranteed) method_traits(x$method)$claim$name else "none"
  )
}

#' @rdname tidy.banditclust_fit
#' @export
fitted.banditclust_fit <- function(object, ...) {
  check_unused(...)
  check_fit(object)$groups
}

#' @rdname tidy.banditclust_fit
#' @export
augment.banditclust_fit <- function(x, data = NULL, expert = NULL, ...) {
  if ("newdata" %in% ...names()) {
    fail("argument", "To label {.arg newdata}, use {.fn predict}. Here give {.arg data}.")
  }
  check_unused(...)
  labels <- tidy.banditclust_fit(x)
  data <- data %||% labels["expert"]
  if (!is_plain_table(data)) {
    refuse("data", "a data frame or a matrix", data)
  }
  if (is.matrix(data)) {
    data <- as.data.frame(data)
  }
  rows <- experts_of_rows(data, check_fit(x), expert)
  if (anyNA(rows)) {
    advise(
      "{counted(sum(is.na(rows)), 'row')} of {.arg data} had no expert of the fit, and got NA."
    )
  }
  for (column in c("group", "group_name", "guess", "confidence")) {
    data[[paste0(".", column)]] <- labels[[column]][rows]
  }
  data
}
