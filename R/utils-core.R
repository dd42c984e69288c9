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
