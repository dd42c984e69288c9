# Simulated jobs whose experts vary within their groups. docs/tables.md describes them. Each gives
# the true `means`, the `truth` of the groups, and a `bandit`.

new_job <- function(means, truth, bandit = bandit_bernoulli(means)) {
  list(means = means, truth = truth, bandit = bandit)
}
even_groups <- function(n, k) sample(rep_len(seq_len(k), n))
normal_matrix <- function(rows, columns, sd = 1) matrix(rnorm(rows * columns, sd = sd), rows)

# With two groups, only the second has tasks of its own.
varied_job <- function(n, d, k, s, tau, gap = 1) {
  truth <- even_groups(n, k)
  owner <- sample(c(rep(if (k == 2) 2 else seq_len(k), each = s), numeric(d))[seq_len(d)])
  shifts <- outer(truth, owner, `==`) * rep(gap * sample(c(-1, 1), d, TRUE), each = n)
  means <- rep(rnorm(d, sd = 10), each = n) + shifts + normal_matrix(n, d, tau)
  new_job(means, truth, bandit_gaussian(means))
}

workers_job <- function(good = 240, poor = 60, d = 20) {
  accuracy <- sample(c(runif(good, 0.8, 0.95), runif(poor, 0.45, 0.6)))
  new_job(matrix(accuracy, good + poor, d), 1 + (accuracy < 0.7))
}

# Careful workers, workers who lean toward "yes", and guessers. Each answers an item once.
crowd_job <- function(n = 300, d = 120, shares = c(0.6, 0.25, 0.15), spread = 0.6) {
  truth <- sample(3, n, TRUE, shares)
  yes <- matrix(sample(c(-1, 1), d, TRUE), n, d, byrow = TRUE)
  careful <- outer(rnorm(n, 2, spread), rnorm(d, sd = 0.8), `-`)
  kinds <- list(careful, careful - 0.5 + rnorm(n, 2, 0.5) * yes, qlogis(runif(n, 0.35, 0.65)) * yes)
  means <- plogis(Reduce(`+`, lapply(1:3, function(kind) (truth == kind) * kinds[[kind]])))
  new_job(means, truth, bandit_replay(matrix(rbinom(n * d, 1, means), n)))
}

# Endpoints of k models, on 60 hard prompts and 440 easy ones. A third are lightly tuned.
prompts_job <- function(k, n = 60, tuning = 0.4, truth = even_groups(n, k)) {
  hard <- sample(rep(c(TRUE, FALSE), c(60, 440)))
  ease <- rnorm(500, ifelse(hard, 0.7, 3.8), ifelse(hard, 1, 0.6))
  models <- t(ease + ifelse(hard, 1.3, 0.15) * normal_matrix(500, k))
  drift <- normal_matrix(n, 500, tuning) - runif(n, 0, tuning / 2)
  new_job(plogis(models[truth, ] + (runif(n) < 1 / 3) * drift), truth)
}

nearly_all_pass_job <- function() {
  inst <- draw_pass_fail(60, 500, 30, 5, 0.97, 0.3, 0.97, 0.97)
  means <- as.matrix(inst)
  new_job(means, inst$groups, bandit_replay(matrix(rbinom(length(means), 1, means), 60)))
}

# Each group has its own chances of a question's options, from a Dirichlet law.
choices_table <- function(n = 300, d = 20, k = 3, options = 4, concentration = 2) {
  truth <- even_groups(n, k)
  data <- replicate(d, {
    chances <- matrix(rgamma(k * options, concentration), k)
    vapply(truth, function(group) sample(options, 1, prob = chances[group, ]), 0L)
  })
  list(data = data, truth = truth)
}

# Real models' chances on the CRUXEval problems.
model_chances <- local({
  chances <- NULL
  function() {
    if (is.null(chances)) {
      counts <- read.csv(data_folder("cruxeval/counts.csv"))
      chances <<- tapply(counts$correct / counts$samples, counts[c("expert", "task")], mean)
    }
    chances
  }
})

# Endpoints of those models. Each has a chance of its own on a share of the problems.
endpoints_job <- function(
  models = c("gpt-4-0613", "gpt-3.5-turbo-0613", "codellama-34b", "mistral-7b"),
  n = 60,
  changed = 0.1
) {
  chances <- model_chances()
  truth <- even_groups(n, length(models))
  means <- unname(chances[models[truth], ])
  own <- runif(length(means)) < changed
  new_job(replace(means, own, runif(sum(own))), truth)
}

# Endpoints of three real models, the first six of them `known`. With `odd`, one more serves a
# fourth model and one always fails. A share `fixed` run at temperature 0, but for 2% of slips.
gateway_job <- function(
  fixed = 0,
  odd = TRUE,
  models = c("gpt-4-0613", "gpt-3.5-turbo-0613", "codellama-34b", "phi-2")
) {
  truth <- c(rep(1:3, 20), if (odd) c(NA, NA))
  rows <- c(rep(1:3, 20), if (odd) 4:5)
  means <- unname(rbind(model_chances()[models, ], 0))[rows, ]
  cold <- runif(length(rows)) < fixed & rows < 5
  means[cold, ] <- xor(means[cold, ] >= 0.5, runif(sum(cold) * ncol(means)) < 0.02)
  c(new_job(means, truth), list(known = setNames(rep(c("A", "B", "C"), 2), 1:6)))
}

# Careful workers and guessers say yes or no to items whose right answers nobody has.
labelling_job <- function(n = 300, d = 2000, guessers = 0.15) {
  truth <- sample(rep(1:2, round(n * c(1 - guessers, guessers))))
  right <- ifelse(truth == 1, runif(n, 0.8, 0.95), 0.5)
  new_job(abs(outer(right, runif(d) < 0.5, `-`)), truth)
}

# The methods that are compared on the gateway, each with a budget that suits it.
gateway_methods <- list(
  sequential = list(method = method_sequential(), budget = 30000),
  batched = list(method = method_batched(), budget = 30000),
  nearest = list(method = method_nearest(), budget = 12000),
  mixture = list(method = method_mixture(), budget = 10000)
)
fit_gateway <- function(job, method, ...) {
  do.call(quiet_fit, c(list(job$bandit, k = 3, ...), gateway_methods[[method]]))
}
