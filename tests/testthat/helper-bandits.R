all_methods <- list(
  sequential = method_sequential(),
  three_step = method_three_step(),
  batched = method_batched(),
  once = method_once(),
  mixture = method_mixture(),
  uniform = method_uniform()
)
pac_methods <- all_methods[c("sequential", "three_step")]

# A function bandit's `f` with Gaussian noise. Where `missing` is TRUE it answers NA.
gaussian_answers <- function(means, sd = 1, missing = FALSE) {
  means <- as.matrix(means)
  means[missing] <- NA
  function(expert, task) means[cbind(expert, task)] + stats::rnorm(length(expert), sd = sd)
}

function_bandit <- function(inst, ...) {
  bandit_function(gaussian_answers(inst, ...), length(inst$groups), length(inst$mu_a), sigma = 1)
}

# Wraps `f`, and keeps the pairs that it is asked.
spy_on <- function(f) {
  spy <- new.env()
  spy$calls <- list()
  spy$f <- function(expert, task) {
    spy$calls[[length(spy$calls) + 1]] <- cbind(expert, task)
    f(expert, task)
  }
  spy$pairs <- function() do.call(rbind, spy$calls)
  spy
}

# Are all the labels that were given right?
no_wrong_label <- function(fit, inst) {
  decided <- !is.na(fit$groups)
  !any(decided) || same_partition(unname(fit$groups[decided]), unname(inst$groups[decided]))
}

# Fails if `count` events in `runs` would happen less than once in 1,000 at a true rate of `rate`.
# Few runs let a higher rate pass. A test's name gives the rate that it would catch 9 times in 10.
expect_rate_at_most <- function(count, runs, rate) {
  testthat::expect_lte(count, stats::qbinom(0.999, runs, rate))
}

expect_refusal <- function(code, kind, pattern = NULL) {
  problem <- testthat::expect_error(code, class = paste0("banditclust_error_", kind))
  testthat::expect_s3_class(problem, "banditclust_error")
  if (!is.null(pattern)) {
    testthat::expect_match(gsub("\\s+", " ", conditionMessage(problem)), pattern)
  }
  invisible(problem)
}

printed <- function(x) gsub("\\s+", " ", paste(utils::capture.output(print(x)), collapse = " "))

# For runs with too little in them for a mixture to find groups.
unwarned <- function(code) suppressWarnings(code, classes = "banditclust_warning_model")
quietly <- function(code) suppressMessages(suppressWarnings(code, classes = "banditclust_warning"))

mixed <- function(bandit, budget, k = 2, ...) {
  silent_fit(bandit, method_mixture(...), budget = budget, k = k)
}
misplaced <- function(fit, truth) partition_scores(unname(fit$groups), truth)$misplaced
