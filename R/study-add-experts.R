# lintr knows only the generics of the same file.
# nolint start: object_name_linter.
#' @rdname add_experts
#' @export
add_experts.banditclust_study <- function(x, experts, ...) {
  # nolint end
  check_unused(...)
  study <- check_study(x)
  fit <- study_fit(study)
  extended_method(fit)
  study$experts <- joined_ids(study$experts, experts)
  study$plan <- with_addition(study$plan, fit, length(study$experts))
  advance(study, run_reopen)
}

joined_ids <- function(known, experts) {
  check_given(missing(experts), "experts")
  if (!is.atomic(experts) || anyNA(experts) || length(experts) == 0) {
    refuse("experts", "a vector of ids", experts)
  }
  experts <- check_id_vector(experts, "experts")
  check_not_a_count(experts, known)
  old <- !is.na(match_ids(experts, known))
  if (all(old) || !sum(old) %in% c(0, length(known))) {
    fail(
      "argument",
      "The study already has the expert {some(quoted(id_text(experts[old])))}.",
      i = "Give the ids of the new ones, alone or with all of the study's."
    )
  }
  check_id_vector(join_ids(known, experts[!old]), "experts")
}

# start_study() reads a lone number as a count.
check_not_a_count <- function(experts, known) {
  counted_ids <- is.character(known) || identical(known, seq_along(known))
  next_id <- is.numeric(known) && isTRUE(experts[1] == length(known) + 1)
  if (is_number(experts) && counted_ids && !next_id) {
    fail(
      "argument",
      "{.arg experts} takes the ids of the new experts, not their number.",
      i = "If {id_text(experts)} is one new id, give it as text, or along with all the study's."
    )
  }
}
