long <- data.frame(
  expert = c("04", "04", "04", "NA", "NA"),
  task = c("u", "u", "v", "u", "v"),
  value = c(1, 0, 1, 0, NA)
)

test_that("a query resamples its own cell, and an empty cell is unavailable", {
  withr::local_seed(1)
  bandit <- bandit_replay(long)
  expect_gt(binom.test(sum(query_bandit(bandit, rep("04", 1000), "u")), 1000)$p.value, 1e-3)
  expect_identical(query_bandit(bandit, c("04", "NA", "NA"), c("v", "u", "v")), c(1, 0, NA))
})

test_that("data frames as people have them give the clean one's bandit", {
  clean <- bandit_replay(long)
  variants <- list(
    tibble::as_tibble(long),
    data.table::as.data.table(long),
    as.data.frame(lapply(long, factor)),
    transform(long, value = value == 1),
    setNames(cbind(long[3:1], "note"), c("VALUE", "Task", " expert", "comment"))
  )
  for (variant in variants) {
    expect_identical(bandit_replay(variant), clean)
  }
  renamed <- setNames(long, c("who", "what", "mark"))
  expect_identical(bandit_replay(renamed, expert = "who", task = "what", value = "mark"), clean)
})

test_that("wide matrices and data frames agree", {
  wide <- matrix(c(1, 0, 2, NA), 2, dimnames = list(c("p", "q"), c("u", "v")))
  expect_identical(bandit_replay(as.data.frame(wide)), bandit_replay(wide))
  expect_identical(
    bandit_replay(data.frame(id = c("p", "q"), u = 1:0, v = c(2, NA))),
    bandit_replay(wide)
  )
})

test_that("a pool draws from all of the expert's columns in it", {
  withr::local_seed(1)
  marks <- rbind(p = c(q1 = 1, q2 = 2, q3 = 3, q4 = 4), q = c(5, NA, 7, 8))
  bandit <- bandit_replay(marks, pools = c("x", "x", "y", NA))
  expect_setequal(query_bandit(bandit, rep("p", 50), "x"), 1:2)
  expect_setequal(query_bandit(bandit, rep("q", 50), "x"), 5)
  expect_identical(bandit_replay(marks, pools = list(x = c("q1", "q2"), y = "q3")), bandit)
  expect_refusal(bandit_replay(marks, pools = c("x", "y")), "argument", "pools")
  expect_refusal(bandit_replay(marks, pools = list(x = "q9")), "argument", "q9")
})

test_that("a repeating method on single values points to method_once() and claims nothing", {
  withr::local_seed(1)
  expect_warning(
    expect_message(
      fit <- cluster_experts(bandit_replay(senate109$votes), method = method_sequential()),
      "method_once"
    ),
    class = "banditclust_warning_model"
  )
  expect_false(fit$guaranteed)
  expect_match(printed(fit), "No guarantee: Resampling")
  expect_named(fit$groups, rownames(senate109$votes))
})

test_that("bad tables are refused", {
  expect_refusal(bandit_replay(1:3), "argument")
  expect_refusal(cluster_experts(long[1:2, ]), "argument", "two experts")
  expect_refusal(bandit_replay(long[-3]), "data", "value")
  expect_refusal(bandit_replay(transform(long, value = "high")), "data", "high")
  expect_refusal(bandit_replay(transform(long, value = Inf)), "data", "finite")
  expect_refusal(bandit_replay(long, bounds = c(0, 0.5)), "data", "from 0 to 0.5")
})

test_that("the Senate's table is as documented", {
  expect_equal(dim(senate109$votes), c(102, 645))
  expect_equal(round(mean(is.na(senate109$votes)), 3), 0.045)
  expect_identical(senate109$members$member, rownames(senate109$votes))
})

test_that("a wide data frame keeps its ids when sorted, and a long one ignores stray spaces", {
  wide <- data.frame(name = c("p", "q", "r"), u = c(1, 0, 1))
  expect_identical(bandit_replay(wide[order(wide$u), ])$experts, c("q", "p", "r"))
  expect_identical(bandit_replay(data.frame(id = 11:13, u = 1:3))$experts, 11:13)
  expect_identical(
    bandit_replay(transform(long, task = paste0(task, c(" ", "", "", "", "")))),
    bandit_replay(long)
  )
})
