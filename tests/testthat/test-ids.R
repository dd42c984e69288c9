f <- function(expert, task) stats::rnorm(length(expert))

test_that("a named sigma goes to its tasks, or is refused", {
  sigma_of <- function(tasks, sigma) bandit_function(f, 10, tasks, sigma)$sigma
  expect_equal(sigma_of(1:2, c("2" = 0.5, "1" = 1)), c(1, 0.5))
  expect_equal(sigma_of(c("a", "b"), rbind(c(b = 0.5, a = 1))), c(1, 0.5))
  expect_equal(start_study(3, c(10, 20), c("20" = 2, "10" = 1), budget = 9)$sigma, c(1, 2))
  expect_equal(bandit_uniform(matrix(0, 2, 2), c("2" = 2, "1" = 1))$noise, c(1, 2))
  expect_equal(sigma_of(c("a", "b"), stats::quantile(1:3, 0.5)), c(2, 2))
  expect_refusal(sigma_of(c("a", "b"), c(b = 0.1)), "argument", "task \"b\" alone")
  expect_refusal(sigma_of(1:2, c(a = 1, b = 2)), "argument", "unknown id")
  expect_refusal(sigma_of(c("a", "b"), c(a = 1, 2)), "argument", "unknown id")
  expect_refusal(sigma_of(c("a", "b"), c(a = 1, a = 2)), "argument", "repeats")
  inst <- two_groups(c(0, 0), c(1, 2), 1:2)
  expect_equal(
    budget_upper_bound(inst, sigma = c("2" = 9, "1" = 1)),
    budget_upper_bound(inst, sigma = c(1, 9))
  )
})

test_that("named means go to their tasks, or are refused", {
  expect_equal(two_groups(c(u = 0, v = 0), c(v = 2, u = 1), 1:2)$mu_b, c(u = 1, v = 2))
  expect_equal(unname(two_groups(c(0, 0), c("2" = 2, "1" = 1), 1:2)$mu_b), c(1, 2))
  expect_refusal(two_groups(c(u = 0, v = 0), c(v = 2, w = 1), 1:2), "argument", "unknown id")
  expect_equal(sparse_instance(2, 2, 0, 1, baseline = c("2" = 2, "1" = 1))$mu_a, c(1, 2))
})

test_that("dates, times and 64-bit integers are kept as the user sees them", {
  skip_if_not_installed("bit64")
  noon <- as.POSIXct("2020-01-02 12:00:00", tz = "UTC")
  long_ids <- c("9007199254740993", "9007199254740992", "7")
  cases <- list(
    list(as.Date("2020-01-02") + 0:2, c("2020-01-02", "2020-01-03", "2020-01-04")),
    list(noon + c(0, 0.1, 0.25), paste0("2020-01-02 12:00:00", c("", ".1", ".25"))),
    list(bit64::as.integer64(long_ids), long_ids)
  )
  for (case in cases) {
    ids <- case[[1]]
    table <- bandit_replay(data.frame(expert = ids, task = "t", value = c(4, 5, 6)))
    expect_identical(table$experts, case[[2]])
    expect_equal(query_bandit(table, ids[2], "t"), 5)
    study <- start_study(ids, 1, method = method_uniform(), budget = 3)
    told <- study_tell(study, data.frame(expert = ids[2], task = 1, value = 1))
    expect_identical(study_ask(told)$expert, case[[2]][-2])
  }
})

test_that("accented ids keep their bytes, and match, in the C locale", {
  outcome <- in_limited_process("export LC_ALL=C", job = function() {
    ids <- c(rawToChar(as.raw(c(0x5a, 0xc3, 0xab))), rawToChar(as.raw(c(0x5a, 0xc3, 0xa0))))
    skill <- stats::setNames(c(0, 9), ids)
    f <- function(expert, task) stats::rnorm(length(expert), skill[expert])
    fit <- cluster_experts(bandit_function(f, ids, 1, sigma = 1), budget = 1000)
    study <- start_study(ids, 1, method = method_uniform(), budget = 2)
    file <- write_queries(study, tempfile())
    sheet <- read_responses(file, blank = "NA")
    sheet$value <- 1:2
    c(
      identical(fit$groups, stats::setNames(1:2, ids)),
      identical(bandit_replay(data.frame(expert = ids, task = 1, value = 1))$experts, ids),
      identical(lapply(sheet$expert, charToRaw), lapply(ids, charToRaw)),
      identical(raw_answers(study_tell(study, sheet[-4]))$expert, ids),
      identical(raw_answers(study_tell(study, sheet))$expert, ids)
    )
  })
  expect_identical(outcome, rep(TRUE, 5))
})

test_that("a decimal comma in R's options changes no id, and draws no warning", {
  withr::local_options(OutDec = ",")
  withr::local_seed(1)
  withr::local_pdf(NULL)
  answer <- function(expert, task) stats::rnorm(length(expert), expert)
  expect_no_warning({
    fit <- cluster_experts(bandit_function(answer, c(1.5, 1.75), 2, sigma = 1), budget = 1e5)
    text <- printed(summary(fit))
    print(plot(fit, "queries"))
  })
  expect_named(fit$groups, c("1.5", "1.75"))
})

test_that("a matrix past the size limit is refused", {
  expect_refusal(bandit_gaussian(matrix(0L, 1e7 + 1, 1)), "limit")
  expect_refusal(bandit_replay(matrix(NA, 1e7 + 1, 1)), "limit")
})
