# How much more would finish a run that stopped short. Each method says what its own rest will
# cost. The constants there and here were fitted to simulations, so that most runs then finish.

stopped_short <- c("budget_spent", "rounds_spent", "no_split", "outage", "in_progress")

# The `extra_budget` that would finish a fit's run.
forecast_rest <- function(fit) {
  if (!fit$status %in% stopped_short) {
    return(if (is.null(fit$resume)) 0 else fit$checks$wanted %||% 0)
  }
  if (!can_forecast_rest(fit)) {
    refuse_feature(
      "forecast",
      c(
        "The rest of a run of the {method_traits(fit$method)$title} cannot be forecast.",
        i = "{.fn run_experiment} measures what it needs."
      )
    )
  }
  rest_of(fit)$extra
}

# That `extra`, and whether the run `knows_groups` by which to judge it.
rest_of <- function(fit) {
  unit <- price_unit(fit$prices)
  rest <- method_traits(fit$method)$rest(fit, function() next_round_cost(fit))
  extra <- max(unit, (rest %||% rest_before_groups(fit)) - max(0, fit$budget - fit$cost))
  # It is rounded up to two digits, since it is no more precise than that.
  step <- 10^(floor(log10(extra)) - 1)
  extra <- signif(ceiling(extra / step - 1e-9) * step, 2)
  extra <- if (is.null(fit$prices)) ceiling(extra) else extra
  list(
    extra = min(extra, max_count * unit - fit$budget),
    knows_groups = !is.null(rest) && fit$status != "no_split"
  )
}

can_forecast_rest <- function(fit) !is.null(method_traits(fit$method)$rest) && !is.null(fit$resume)

# Until the groups have been found, nothing shows how far they differ. A search that has failed so
# far usually needs a few times as much again, and then each expert needs its own queries.
rest_before_groups <- function(fit) {
  experts <- length(fit$groups)
  4 * fit$cost + 2.5 * experts * log(experts / fit$delta) * usual_price(fit)
}

# What the run would ask next, if its budget were ample.
next_round_cost <- function(fit) {
  ample <- min(max_count * price_unit(fit$prices), 30 * rest_before_groups(fit))
  with_stored_run(fit, budget = ample, function(run, setup) {
    run_reopen(run)
    asked <- with_core(run_ask(run))
    cost_of(asked$task, asked$n, unname(fit$prices))
  })
}
