# The three-step procedure in plain R, written from its published description and sharing nothing
# with the core. `means` is a matrix, the noise is standard Gaussian, and expert 1 is the reference.
plain_three_step <- function(means, delta, budget) {
  n <- nrow(means)
  spent <- c(0, 0, 0)
  differences <- function(step, experts, tasks, draws, other = 1) {
    spent[step] <<- spent[step] + 2 * draws * length(experts)
    noise <- stats::rnorm(length(experts), sd = sqrt(2 / draws))
    abs(means[cbind(experts, tasks)] - means[cbind(other, tasks)] + noise)
  }
  halve <- function(step, rows, depth, total) {
    experts <- rows[sample.int(length(rows), 2^depth, replace = TRUE)]
    tasks <- sample.int(ncol(means), 2^depth, replace = TRUE)
    for (round in seq_len(depth) - 1) {
      seen <- differences(step, experts, tasks, floor(total / (depth * 2^(depth - round + 1))))
      kept <- order(-seen)[seq_len(length(seen) / 2)]
      experts <- experts[kept]
      tasks <- tasks[kept]
    }
    list(expert = experts, task = tasks)
  }
  deepest <- log2(16 * length(means) * log(16 * log(8 * length(means)) / (delta / 2)))
  # Doubles until a winner passes its test. NULL if the budget ends first.
  double_up <- function(step, level, rows, sharers, margin) {
    while (sum(spent) < budget) {
      for (depth in which(1:30 * 2^(1:30) <= 2^level & 1:30 <= deepest)) {
        found <- halve(step, rows, depth, 2^(level + 1))
        found$draws <- floor(2^level / sharers)
        found$tolerance <- sqrt(4 * log(sharers * level^3 / (0.15 * delta / 2)) / found$draws)
        if (differences(step, found$expert, found$task, found$draws) > margin * found$tolerance) {
          return(found)
        }
      }
      level <- level + 1
    }
  }

  first <- double_up(1, 1, seq_len(n), 1, 1)
  second <- double_up(2, ceiling(log2(n)), first$expert, n, 3)
  if (is.null(second)) {
    return(NULL)
  }
  seen <- differences(3, 2:n, rep(second$task, n - 1), second$draws, other = first$expert)
  list(groups = c(1, ifelse(seen > second$tolerance, 1, 2)), spent = spent)
}
