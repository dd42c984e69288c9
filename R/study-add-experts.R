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
  study[c("plan", "state")] <- widen_run(study[c("plan", "state")], fit, study)
  advance(study)
}

joined_ids <- function(known, experts) {
  check_given(missing(experts), "experts")
  experts <- check_id_vector(experts, "experts")
  old <- !is.na(match_ids(experts, known))
  if (all(old) || !sum(old) %in% c(0, length(known))) {
    fail(
      "argument",
      c(
        "The study already has the expert {some(quoted(id_text(experts[old])))}.",
        i = "{.arg experts} takes the ids of the new ones, not their number."
      )
    )
  }
  parts <- list(known, experts[!old])
  if (is.numeric(known) != is.numeric(experts)) {
    parts <- lapply(parts, id_text)
  }
  check_id_vector(unlist(parts), "experts")
}
