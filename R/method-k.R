# The number of groups that a method is asked for.

max_groups <- 100

is_group_range <- function(k) {
  is_row_numbers(k, "k") && isTRUE(max(k, 0) >= 2) && all(diff(c(k)) == 1)
}

# As the fewest and the most groups.
check_k <- function(k, traits, experts = Inf) {
  if (!is_group_range(k)) {
    refuse("k", "a number of groups from 2, or a range such as `2:8`", k)
  }
  if (k[1] == 1 && !traits$one_group) {
    fail(
      "argument",
      c(
        "For the {traits$title}, {.arg k} must begin at 2 or more.",
        i = "No number of queries can prove that there is one group. {.fn method_mixture} weighs the
             evidence for that."
      )
    )
  }
  if (k[1] > experts) {
    fail("argument", "{.arg k} is at least {k[1]}, but there are only {experts} experts.")
  }
  k <- c(k[1], min(k[length(k)], experts))
  if (k[2] > max_groups) {
    fail("limit", "{.arg k} goes up to {count_text(k[2])}, but the limit is {max_groups}.")
  }
  if (k[2] > 2 && traits$groups == "two") {
    fail(
      "argument",
      c("The {traits$title} is for two groups only.", i = "{.fn method_sequential} takes more.")
    )
  }
  if (k[2] > k[1] && traits$groups != "range") {
    fail("argument", "For {traits$title}, {.arg k} must be one number, not a range.")
  }
  as.integer(k)
}
