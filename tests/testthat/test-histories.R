# The quick form of tools/histories.R.
test_that("whatever happens to a run, it breaks no rule", {
  scripts <- broken_histories(1:200)
  expect(length(scripts) == 0, paste(scripts, collapse = "\n\n"))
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
