#' A fit as data frames
#'
#' The columns are the same for every method, with `NA` where one does not apply, so the results of
#' several fits can be bound together. A study gives those of its [fit so far][study_result()].
#'
#' @param x,object A [fit][banditclust_fit] or a study.
#' @param data `NULL`, or a data frame or a matrix, long or wide, whose rows are about the fit's
#'   experts. Its columns need not be the tasks.
#' @param expert `NULL` to find the experts' ids in `data`, or a string: their column, or
#'   `"row.names"`.
#' @param ... Not used.
#' @return
#' * `fitted()`: `fit$groups`, an integer vector named by expert.
#' * `augment()`: `data` with each row's `.group`, `.group_name`, `.guess` and `.confidence`.
#'   Without `data`, there is a row for each `expert`. To label other experts, use
#'   [predict()][predict.banditclust_fit].
#' * `tidy()`: a row for each `expert`, with its `group`, `guess`, `confidence` and `queries`, the
#'   evidence (`task`, `draws`, `mean`) and the `group_name`.
#' * `glance()`: one row, with the `method`, the numbers of `experts`, `tasks` and `undecided`
#'   experts, and the fit's main fields. For a mixture, `expected_wrong` is the sum of
#'   `1 - confidence`. `group_1` to `group_10` are the groups' sizes. Only a fit with more than ten
#'   groups has further columns, for theirs.
#' @examples
#' set.seed(1)
#' fit <- cluster_experts(iris[1:4], k = 3)
#' table(fitted(fit), iris$Species)
#' head(augment(fit, iris))
#' head(tidy(fit))
#' rbind(glance(fit), glance(cluster_experts(iris[1:4], k = 2)))
#' @export
tidy.banditclust_fit <- function(x, ...) {
  x <- check_fit(x)
  none <- rep(NA_real_, length(x$groups))
  new_frame(
    expert = x$experts,
    group = unname(x$groups),
    guess = unname(x$guess),
    confidence = unname(x$confidence) %||% none,
    queries = unname(x$queries_by_expert),
    task = x$evidence$task %||% x$tasks[none],
    draws = x$evidence$draws %||% none,
    mean = x$evidence$mean %||% none,
    group_name = x$group_names[x$groups]
  )
}

#' @rdname tidy.banditclust_fit
#' @export
glance.banditclust_fit <- function(x, ...) {
  x <- check_fit(x)
  sizes <- group_sizes(x$groups)
  columns <- seq_len(max(10, length(sizes)))
  sizes <- stats::setNames(as.list(sizes[columns]), paste0("group_", columns))
  do.call(
    new_frame,
    c(
      list(
        method = method_traits(x$method)$label,
        status = x$status,
        guaranteed = x$guaranteed,
        delta = x$delta,
        experts = length(x$experts),
        tasks = length(x$tasks)
      ),
      sizes[1:2],
      list(
        undecided = sum(is.na(x$groups)),
        task = x$task,
        queries = x$queries,
        rounds = x$rounds,
        k = x$k,
        checked = x$checked,
        expected_wrong = expected_wrong(x),
        cost = x$cost,
        mistakes = x$mistakes
      ),
      sizes[-(1:2)]
    )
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
  rows <- experts_of_rows(data, labels$expert, expert)
  if (anyNA(rows)) {
    advise(
      "{counted(sum(is.na(rows)), 'row')} of {.arg data} had no expert of the fit, and got NA."
    )
  }
  if (is.null(expert) && identical(rows, seq_along(x$experts)) && seems_reordered(data, x)) {
    caution(c(
      "The rows of {.arg data} are matched by position, but their answers are not those fitted.",
      i = "If they were sorted since, the groups are in the wrong rows. Fit a table with ids.",
      i = "If not, give {.code expert = \"row.names\"}."
    ))
  }
  for (column in c("group", "group_name", "guess", "confidence")) {
    data[[paste0(".", column)]] <- labels[[column]][rows]
  }
  data
}

# Row numbers prove nothing, so the table is compared with the fit's, if it reads as it is.
seems_reordered <- function(data, fit) {
  tasks <- id_text(fit$tasks)
  if (!identical(fit$experts, seq_len(nrow(data))) || !all(tasks %in% names(data))) {
    return(FALSE)
  }
  table <- cbind(expert = fit$experts, as.data.frame(data)[tasks])
  tryCatch(
    !is_same_source(fit$resume$bandit, as_bandit(table, reading_for(fit)$categorical)),
    banditclust_error = function(problem) FALSE,
    banditclust_warning = function(problem) FALSE,
    banditclust_message = function(problem) FALSE
  )
}

# Each row's place among the `experts`, by the ids in the given `column` or in whichever has them.
experts_of_rows <- function(data, experts, column) {
  sources <- id_sources(data, column, length(experts))
  places <- lapply(sources, match_ids, experts)
  found <- vapply(places, function(place) length(unique(stats::na.omit(place))), 0)
  if (!any(found > 0) && nrow(data) > 0) {
    fail(
      "data",
      c(
        "{.arg data} does not seem to hold the fit's ids: {some(quoted(id_text(experts)))}.",
        i = "Name their column in {.arg expert}, or give {.code expert = \"row.names\"}."
      )
    )
  }
  places <- places[found == max(found, 0)]
  # The very column that the fit took its ids from, unless those are the rows' numbers.
  same <- vapply(places, identical, NA, seq_along(experts))
  if (any(same) && !identical(id_text(experts), id_text(seq_along(experts)))) {
    return(seq_along(experts))
  }
  if (length(unique(places)) > 1) {
    fail(
      "data",
      c(
        "The ids could be in {paste(quoted(names(places)), collapse = ' or ')}, which disagree.",
        i = "Say which in {.arg expert}."
      )
    )
  }
  as.integer(unlist(unique(places)))
}

# The vectors that may hold the ids of so many `experts`, by name.
id_sources <- function(data, column, experts) {
  row_names <- list(row.names = attr(data, "row.names"))
  if (identical(column, "row.names")) {
    return(row_names)
  }
  named <- find_columns(names(data), new_reading(expert = column)$columns)[["expert"]]
  if (!is.na(named)) {
    return(Filter(is.atomic, as.list(data)[named]))
  }
  columns <- Filter(is.atomic, as.list(data))
  likely <- is_id_name(names(columns)) |
    vapply(columns, function(x) is_text(x) || !anyDuplicated(x) && !is.double(x), NA)
  # Automatic row names are ids only in a table with a row for each expert.
  c(columns[likely], if (.row_names_info(data) > 0 || nrow(data) == experts) row_names)
}
