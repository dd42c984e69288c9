# Prices by task. With them, a budget is a cost. `prices` is NULL where there are none.

max_price_ratio <- 1e6

# In the order of `tasks`, without names.
check_prices <- function(prices, tasks) {
  if (is.null(prices)) {
    return(NULL)
  }
  if (!is.numeric(prices) || is.object(prices) || length(dim(prices)) > 1) {
    refuse("prices", "a positive number for each task", prices)
  }
  if (!is.null(names(prices))) {
    places <- locate(names(prices), tasks, "names(prices)", distinct = TRUE)
    prices <- replace(rep(NA_real_, length(tasks)), places, prices)
  }
  if (length(prices) != length(tasks)) {
    fail(
      "argument",
      "{.arg prices} has {counted(length(prices), 'price')} for {counted(length(tasks), 'task')}."
    )
  }
  faults <- list(
    missing = is.na(prices),
    zero = prices == 0,
    negative = prices < 0,
    infinite = prices == Inf
  )
  for (fault in names(Filter(any, lapply(faults, `%in%`, TRUE)))) {
    fail(
      "argument",
      "The price of task {some(quoted(id_text(tasks)[which(faults[[fault]])]))} is {fault}.",
      i = "{.arg prices} must have a positive number for each task."
    )
  }
  if (max(prices) > max_price_ratio * min(prices)) {
    fail(
      "limit",
      "The highest price may be at most {count_text(max_price_ratio)} times the lowest."
    )
  }
  as.double(prices)
}

# The core counts in the lowest price.
price_unit <- function(prices) if (is.null(prices)) 1 else min(prices)

# In that unit. The last digits go, so that 0.3 pays for three queries at 0.1.
in_price_units <- function(amount, prices) {
  if (is.null(prices)) amount else signif(amount / min(prices), 13)
}

prices_vary <- function(prices) any(prices != prices[1])

# The most queries that a plan's budget could pay for.
most_queries <- function(plan) floor(in_price_units(plan$budget, plan$prices))

# A budget pays for `low` queries at least, and does not take the `spent` past what can be counted.
check_budget <- function(x, arg, prices, low = 1, spent = 0) {
  if (is.null(prices)) {
    return(check_count(x, arg, low, max_count - spent))
  }
  check_given(missing(x), arg)
  ends <- c(low, max_count) * min(prices) - c(0, spent)
  if (!is_number(x) || x < ends[1] || x > ends[2]) {
    wanted <- paste("a cost from", amount_text(ends[1]), "to", amount_text(ends[2]))
    refuse(arg, paste0(wanted, ", in the unit of the prices"), x)
  }
  as.double(x)
}

# Of `counts` queries of the tasks at those places.
cost_of <- function(task, counts, prices) {
  sum(if (is.null(prices)) counts else counts * prices[task])
}

# To four digits, or whole.
amount_text <- function(x) {
  text <- formatC(x, digits = 4, format = "fg", big.mark = ",", decimal.mark = ".", width = 1)
  ifelse(abs(x) >= 1000 | is.na(x), count_text(x), text)
}

more_text <- function(amount, prices) {
  if (is.null(prices)) {
    counted(amount, "more query", "more queries")
  } else {
    paste(amount_text(amount), "more in cost")
  }
}
