# The method behind audit_groups(). Its `settings` are those that src/core/methods/audit/ reads.
audit_method_traits <- function(method) {
  new_method_traits(
    "audit",
    "audit",
    settings = function(bandit, plan) method$settings,
    # Only the search for a further group needs the noise's scale.
    scaled = function(bandit) method$settings$gap > 0
  )
}
