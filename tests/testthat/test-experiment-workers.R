test_that("workers give the results of a plain run", {
  skip_on_cran()
  plain <- mixed_runs()
  withr::defer(future::plan("sequential"))
  future::plan("multisession", workers = 2)
  expect_identical(mixed_runs(), plain)
  cluster <- parallel::makeCluster(2)
  withr::defer(parallel::stopCluster(cluster), priority = "last")
  future::plan("cluster", workers = cluster)
  expect_identical(mixed_runs(), plain)
})

test_that("long runs can be interrupted, with or without threads", {
  skip_on_cran()
  skip_on_os("windows")
  for (threaded in c(FALSE, TRUE)) {
    started <- withr::local_tempfile()
    process <- callr::r_bg(args = list(threaded, started), function(threaded, started) {
      library(banditclust)
      endless <- bandit_gaussian(matrix(0, 2000, 2000))
      factory <- function() endless
      file.create(started)
      tryCatch(
        if (threaded) {
          run_experiment(data.frame(budget = 1e15), factory, threads = 2)
        } else {
          cluster_experts(endless, 1e-9, budget = 1e15)
        },
        interrupt = function(stopped) c("interrupted", stopped$fit$status)
      )
    })
    wait_until(function() file.exists(started))
    Sys.sleep(1)
    process$interrupt()
    wait_until(function() !process$is_alive())
    expect_identical(process$get_result(), c("interrupted", if (!threaded) "in_progress"))
  }
})
