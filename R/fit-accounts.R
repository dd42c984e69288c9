# What a run has spent, in queries and in the unit of its prices.

# A report with its `cost`, and with the answers of a round that is still open.
with_accounts <- function(report, journal, plan) {
  report$cost_by_step <- report$cost_by_step * price_unit(plan$prices)
  report <- add_accounts(add_open_round(report, journal, plan$prices), plan$earlier)
  if (is.null(plan$prices)) {
    report[c("cost", "cost_by_step")] <- report[c("queries", "by_step")]
  } else {
    report$cost <- as_within(sum(report$by_task * plan$prices), plan$budget)
  }
  report
}

# A sum of prices that equals the budget may differ from it by rounding.
as_within <- function(cost, budget) if (abs(cost / budget - 1) < 1e-11) budget else cost

# Answers to a round that is still open were paid for too.
add_open_round <- function(report, journal, prices) {
  cell <- journal$inbox$cell
  if (length(cell) == 0) {
    return(report)
  }
  report$queries <- report$queries + length(cell)
  report$by_step[report$step] <- report$by_step[report$step] + length(cell)
  cost <- cost_of(journal$pending$task[cell], rep(1, length(cell)), prices)
  report$cost_by_step[report$step] <- report$cost_by_step[report$step] + cost
  for (role in c("expert", "task")) {
    field <- paste0("by_", role)
    report[[field]] <- report[[field]] +
      tabulate(journal$pending[[role]][cell], length(report[[field]]))
  }
  report
}

cost_by_task <- function(fit) fit$queries_by_task * (fit$prices %||% 1)
