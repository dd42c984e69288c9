# Whose row is whose, in a table about a fit's experts.

# Each row's place among the experts, by the ids in the given `column` or by what else shows it.
experts_of_rows <- function(data, fit, column) {
  sources <- c(Filter(is.atomic, as.list(data)), list(row.names = attr(data, "row.names")))
  if (identical(column, "row.names")) {
    return(match_ids(attr(data, "row.names"), fit$experts))
  }
  named <- find_columns(names(data), new_reading(expert = column)$columns)[["expert"]]
  if (!is.na(named)) {
    sources <- Filter(is.atomic, as.list(data)[named])
  }
  places <- lapply(sources[!names(sources) %in% id_text(fit$tasks)], match_ids, fit$experts)
  if (is.na(named) && are_numbers(fit$experts)) {
    places <- trusted_places(places, data, fit)
  }
  found <- vapply(places, function(place) length(unique(stats::na.omit(place))), 0)
  if (!any(found > 0) && nrow(data) > 0) {
    fail(
      "data",
      "{.arg data} does not seem to hold the fit's ids ({some(quoted(id_text(fit$experts)))}), or
       all the answers that were fitted.",
      i = "Name the ids' column in {.arg expert}. If the row names are the ids, or the rows are in
           the fit's order and it numbered them, give {.code expert = \"row.names\"}."
    )
  }
  places <- places[found == max(found, 0)]
  if (length(unique(places)) > 1) {
    shown <- paste(quoted(names(places)), collapse = " or ") # nolint: object_usage_linter.
    fail("data", "The ids could be in {shown}, which disagree.", i = "Say which in {.arg expert}.")
  }
  if (is.na(named) && isTRUE(found[names(places)[1]] < length(fit$experts))) {
    advise("The rows of {.arg data} are matched by {quoted(names(places)[1])}.")
  }
  as.integer(unlist(unique(places)))
}

# Of the `places` that each column would give, those that are no accident of small numbers.
trusted_places <- function(places, data, fit) {
  experts <- length(fit$experts)
  is_count <- max(as.double(fit$experts)) <= 2 * experts
  is_whole <- vapply(places, function(at) !anyNA(at) && length(unique(at)) == experts, NA)
  is_mostly <- vapply(places, function(at) mean(!is.na(at)) > 0.5, NA) %in% TRUE
  plain <- is_id_name(names(places)) & (is_whole | !is_count) | is_whole & !is_count
  plain[length(places)] <- is.character(attr(data, "row.names")) && !is_count
  sums <- checksums_of_rows(data, fit)
  known <- sums %in% fit$row_checksums
  if (!isTRUE(mean(known) > 0.5)) {
    return(places[plain & is_mostly])
  }
  agrees <- vapply(places, function(at) identical(fit$row_checksums[at[known]], sums[known]), NA)
  if (any(agrees)) {
    return(c(places[plain & is_whole & !agrees & !any(plain & agrees)], places[agrees][1]))
  }
  # Experts with the same answers can stand for one another only if they have the same label.
  first <- match(fit$row_checksums, fit$row_checksums)
  is_clear <- !sums %in% fit$row_checksums[row_key(fit$groups) != row_key(fit$groups)[first]]
  if (all(known & is_clear)) {
    c(places[plain & is_whole], list(`their answers` = match(sums, fit$row_checksums)))
  }
}

# NULL unless the table has all the fit's tasks.
checksums_of_rows <- function(data, fit) {
  tasks <- id_text(fit$tasks)
  # A matrix's columns may have had no names.
  if (identical(fit$tasks, seq_along(tasks)) && !all(tasks %in% names(data))) {
    tasks <- paste0("V", tasks)
  }
  if (is.null(fit$row_checksums) || !all(tasks %in% names(data))) {
    return(NULL)
  }
  answers <- stats::setNames(as.list(data)[tasks], id_text(fit$tasks))
  numbered <- vctrs::new_data_frame(c(list(expert = seq_len(nrow(data))), answers))
  tryCatch(
    row_checksums(suppressMessages(suppressWarnings(answers_table(numbered, "data", fit)))),
    banditclust_error = function(problem) NULL
  )
}
