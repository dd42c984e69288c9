# The number of groups that a method is asked for.

max_groups <- 100

is_group_range <- function(k, least) {
  is_row_numbers(k, "k") && max(k, 0) >= least && all(k == k[1] - 1 + seq_along(k))
}

# As the fewest and the most groups.
check_k <- function(k, traits, experts = Inf) {
  # Whether an expert matches a group can be asked of just one.
  if (!is_group_range(k, if (traits$claim$proves_unlike) 1 else 2)) {
    refuse("k", "a number of groups from 2, or a range such as `2:8`", k)
  }
  if (k[1] == 1 && !traits$one_group) {
    refuse_feature(
      "one_group",
      c(
        "The {traits$title} cannot take a {.arg k} that begins at 1.",
        i = "The evidence for one group can be weighed, but no number of queries can prove it."
      )
    )
  }
  if (k[1] > experts) {
    fail("argument", "{.arg k} is at least {k[1]}, but there are only {experts} experts.")
  }
  k <- c(k[1], min(k[length(k)], experts))
  check_limit(k[2], max_groups, "The highest {.arg k}")
  if (k[2] > 2 && traits$groups == "two") {
    refuse_feature("many", "The {traits$title} is for two groups only, and cannot take more.")
  }
  if (k[2] > k[1] && traits$groups != "range") {
    refuse_feature("range", "The {traits$title} needs one number for {.arg k}, not a range.")
  }
  as.integer(k)
}
