flowers <- function(data) withr::with_seed(1, cluster_experts(data, k = 3))
tibble <- tibble::as_tibble

test_that("augment() finds each row's expert, however the table is laid out", {
  fit <- flowers(iris[1:4])
  groups <- unname(fit$groups)
  added <- c(".group", ".group_name", ".guess", ".confidence")
  expect_identical(augment(fit, iris)[names(iris)], iris)
  expect_named(augment(fit), c("expert", added))
  expect_equal(augment(fit, as.matrix(iris[1:4]))$.confidence, unname(fit$confidence))
  expect_message(some <- augment(fit, iris[c(150, 3, 60), ]), "matched by")
  expect_equal(some$.group, groups[c(150, 3, 60)])
  expect_s3_class(augment(fit, tibble(iris)), "tbl_df")
  expect_equal(nrow(augment(fit, iris[0, ])), 0)
  long <- data.frame(worker = rep(150:1, 2), rating = 1:5)
  expect_equal(augment(fit, long)$.group, groups[long$worker])

  named <- cbind(plant = paste0("p", 150:1), iris)
  fit <- flowers(named[1:5])
  sorted <- tibble(named[order(named$plant), ])
  expect_equal(augment(fit, sorted)$.group, unname(fit$groups[sorted$plant]))
  some <- suppressMessages(augment(fit, data.frame(plant = c("p150", "weed"))))
  expect_equal(some$.group, c(1, NA))

  dated <- cbind(day = as.Date("2024-01-01") + 1:150, iris[1:4])
  fit <- flowers(dated)
  expect_equal(augment(fit, tibble(dated[150:1, 1:2]))$.group, rev(unname(fit$groups)))
  fit <- suppressMessages(flowers(cbind(pid = 1001:1150, iris[1:4])))
  expect_equal(
    augment(fit, data.frame(site = 1:3, pid = 1150:1001))$.group,
    rev(unname(fit$groups))
  )
})

test_that("numbered rows are known by their answers, and by no column of small numbers", {
  groups_in <- function(fit, data) suppressMessages(augment(fit, data))$.group
  fit <- flowers(iris[1:4])
  groups <- unname(fit$groups)
  late <- tibble(cbind(iris[51:150, ], site = factor(rep_len(1:3, 100))))
  expect_equal(groups_in(fit, late), groups[51:150])
  by_width <- order(iris$Sepal.Width)
  expect_equal(groups_in(fit, tibble(cbind(iris[by_width, ], rank = 1:150))), groups[by_width])
  expect_refusal(augment(fit, late[-1]), "data", "`expert`")
  expect_refusal(augment(fit, tibble(iris[by_width, -1])), "data", "`expert`")
  expect_refusal(augment(fit, data.frame(site_id = rep(1:3, 50))), "data", "`expert`")

  for (fitted in list(iris[by_width, 1:4], tibble(iris[by_width, 1:4]))) {
    fit <- flowers(fitted)
    for (rows in list(iris[by_width, ], tibble(iris[by_width, ]))) {
      expect_equal(groups_in(fit, rows), unname(fit$groups))
    }
    expect_equal(groups_in(fit, iris), unname(fit$groups)[order(by_width)])
  }
})

test_that("augment() refuses to guess between ids", {
  fit <- flowers(iris[1:4])
  reversed <- cbind(id = 150:1, iris)
  expect_refusal(augment(fit, reversed), "data", '"id" or "row.names"')
  expect_equal(augment(fit, reversed, "id")$.group, rev(unname(fit$groups)))
  expect_equal(augment(fit, reversed, "row.names")$.group, unname(fit$groups))
  expect_equal(augment(flowers(reversed[1:5]), reversed)$.group[1], 1)
  expect_refusal(augment(fit, iris, "who"), "data", "No column")
  expect_refusal(augment(fit, 1:150), "argument", "data frame")
  expect_refusal(augment(fit, newdata = iris), "argument", "newdata.*predict")
})
