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
      core <- if (threaded) "run_batch" else "run_advance"
      package <- asNamespace("banditclust")
      trace(core, bquote(file.create(.(started))), print = FALSE, where = package)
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
    process$interrupt()
    wait_until(function() !process$is_alive())
    expect_identical(process$get_result(), c("interrupted", if (!threaded) "in_progress"))
  }
})

test_that("workers give the same results or an error, whatever the bandit function reads", {
  skip_on_cran()
  outcomes <- callr::r(function() {
    local(envir = globalenv(), {
      library(banditclust)
      gap <- 1
      hidden <- 2
      inst <- function(n) sparse_instance(n, 10, 3, gap)
      cfg <- list2env(list(make = function(n) inst(n)))
      options(own_gap = 2)
      factories <- list(
        shadowed = local({
          gap <- 5
          function(n) bandit_gaussian(inst(n), sigma = gap / 5)
        }),
        held = function(n) bandit_gaussian(cfg$make(n)),
        reassigned = function(n) {
          gap <- gap * 2
          bandit_gaussian(sparse_instance(n, 10, 3, gap))
        },
        in_formula = function(n) {
          bandit_gaussian(sparse_instance(n, 10, 3, rlang::as_function(~ .x * hidden)(1)))
        },
        option = function(n) bandit_gaussian(sparse_instance(n, 10, 3, getOption("own_gap", 1))),
        by_name = function(n) {
          bandit_gaussian(sparse_instance(n, 10, 3, get0("hidden", ifnotfound = 1)))
        }
      )
      run <- function(factory, ...) {
        tryCatch(
          as.data.frame(run_experiment(data.frame(n = 6), factory, replicates = 4, seed = 1, ...)),
          error = function(problem) class(problem)[1]
        )
      }
      plain <- lapply(factories, run)
      future::plan("multisession", workers = 2)
      parallel <- lapply(factories, run)
      named <- run(factories$by_name, globals = "hidden")
      dead <- run(function(n) tools::pskill(Sys.getpid(), tools::SIGKILL))
      list(plain = plain, parallel = parallel, named = named, dead = dead)
    })
  })
  expect_s3_class(outcomes$plain$shadowed, "data.frame")
  expect_identical(outcomes$parallel[1:4], outcomes$plain[1:4])
  expect_identical(outcomes$named, outcomes$plain$by_name)
  expect_setequal(c(outcomes$parallel[5:6], outcomes$dead), list("banditclust_error_worker"))
})

test_that("workers get a global that the bandit function sets only on some paths", {
  withr::local_environment(list2env(list(gap = 3, inst = "unused")))
  bandit <- function(hard) {
    if (hard) {
      gap <- 0.8
    }
    inst <- sparse_instance(6, 3, 2, gap)
    bandit_gaussian(inst)
  }
  environment(bandit) <- globalenv()
  expect_identical(worker_needs(list(bandit = bandit))$globals, list(gap = 3))
})
