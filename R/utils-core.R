# What every call into the C++ core needs.

# 52 bits from R's generator, so that set.seed() reproduces everything.
new_seed <- function() sum(floor(stats::runif(2) * 2^26) * c(2^26, 1))

# The core throws on objects that were damaged or edited, and when memory or threads run out.
with_core <- function(code) {
  withCallingHandlers(code, `C++Error` = function(problem) {
    if (inherits(problem, "std::bad_alloc")) {
      fail("limit", "There is not enough memory for this run.")
    }
    if (inherits(problem, "std::system_error")) {
      return()
    }
    fail(
      "state",
      c(
        "The bandit, fit or study is damaged, at {quoted(conditionMessage(problem))}.",
        i = "Build it anew, or load an earlier copy."
      )
    )
  })
}

# Runs `code` with R's default generator, and leaves the caller's as it was.
with_own_seed <- function(seed, code) {
  withr::with_seed(seed %% .Machine$integer.max, code, "Mersenne-Twister", "Inversion", "Rejection")
}

# What S3 methods for a method's or a bandit's traits dispatch on. Stored objects hold only a name.
dispatch_on <- function(name) `class<-`(list(), paste0("banditclust_", name))
