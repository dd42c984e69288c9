# The search for a further group alone, on the labels in the plan. audit_groups() runs it.
further_group_method_traits <- function(method) {
  new_method_traits(
    "search for a further group",
    "further_group",
    settings = function(bandit, plan) method["gap"],
    scaled = function(bandit) TRUE
  )
}
