# The quick form of tools/histories.R.
test_that("whatever happens to a run, it breaks no rule", {
  scripts <- broken_histories(1:200)
  expect(length(scripts) == 0, paste(scripts, collapse = "\n\n"))
})

test_that("the controls of an outage take no cell past its cap on repeats", {
  job <- list(method = "mixture", source = "function", answers = "amounts", k = 2, experts = 14)
  job <- c(job, list(tasks = 4, missing = "retry", holes = "none", rounds = 3, budget = 0.3))
  job$trouble <- list(kind = "dead", who = 3, share = 0.7)
  job[c("settings", "seed")] <- list(list(repeats = 2), 5073)
  events <- list(
    list(do = "start", calls = 5, seed = 262293),
    list(do = "outage", rounds = 12, seed = 260346),
    list(do = "add", count = 4, form = "live", seed = 132327),
    list(do = "finish", seed = 887599)
  )
  expect_null(play_history(job, events))
})

test_that("a broken rule comes with a short script that repeats it", {
  history <- list(job = withr::with_seed(1, draw_job("mixture")))
  history$job$seed <- 1
  history$events <- list(
    list(do = "start", calls = Inf, seed = 1),
    list(do = "save", seed = 2),
    list(do = "unheard_of", seed = 3)
  )
  fault <- play_history(history$job, history$events)
  expect_identical(fault$event, 3L)
  script <- history_script(history, fault)
  expect_identical(eval(parse(text = script[-2])), list(event = 2L, rule = fault$rule))
})
