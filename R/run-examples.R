# The argument `known`: a few experts whose groups have names.

max_examples <- 1e5

# The `names`, and each example's place (`expert`) and `name` among them.
check_known <- function(known, experts, k, arg = "known") {
  if (length(known) == 0 && !is.function(known)) {
    return(NULL)
  }
  if (!is.atomic(known) || is.null(names(known))) {
    refuse(arg, 'group names that are named by expert, as in `c(ep07 = "large")`', known)
  }
  check_limit(length(known), max_examples, "The number of {.arg {arg}} experts")
  expert <- locate(names(known), experts, sprintf("names(%s)", arg), distinct = TRUE)
  given <- trim(id_text(as_ids(known)))
  blank <- is.na(known) | !nzchar(given)
  if (any(blank)) {
    fail("argument", "{.arg {arg}} has no group name for {some(quoted(names(known)[blank]))}.")
  }
  given <- given[order(expert)]
  names <- unique(given)
  if (length(names) > k[2]) {
    fail(
      "argument",
      "{.arg {arg}} has {length(names)} names, but {.arg k} allows only {k[2]} groups.",
      i = "The names are {some(quoted(names), 10)}."
    )
  }
  list(expert = sort(expert), name = match(given, names), names = names)
}
