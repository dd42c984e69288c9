test_that("a job ends by itself, labels every item, and spends little on poor workers", {
  withr::local_seed(1)
  accuracy <- rep(c(0.9, 0.5, NA), c(24, 3, 3))
  world <- crowd_world(accuracy, 250)
  answers <- world$answer(rep(1:5, 15), rep(1:15, each = 5))
  for (day in 1:30) {
    crowd <- cluster_crowd(answers, tasks = 1:250)
    asked <- next_tasks(crowd, experts = sample(30), size = 6)
    if (nrow(asked) == 0) {
      break
    }
    expect_equal(anyDuplicated(asked$task), 0)
    expect_length(intersect(asked$expert, poor_workers(crowd)), 0)
    answers <- rbind(answers, world$answer(asked$expert, asked$task))
  }
  expect_lt(day, 30)
  expect_equal(anyDuplicated(answers[1:2]), 0)
  expect_identical(glance(crowd)$doubtful, 0L)
  expect_lt(nrow(answers), 4 * 250)
  expect_gt(mean(fitted(crowd) == world$truth), 0.95)
})

test_that("nobody gets an item that another holds, until its answer has come", {
  withr::local_seed(1)
  world <- crowd_world(rep(0.75, 10), 40, 2)
  crowd <- cluster_crowd(world$answers)
  first <- next_tasks(crowd, experts = 1, size = 5)
  held <- rbind(world$answers, cbind(first, value = NA))
  expect_length(intersect(next_tasks(crowd, held, 2:3, 40)$task, first$task), 0)
  expect_length(
    intersect(next_tasks(cluster_crowd(held), experts = 1:3, size = 40)$task, first$task),
    0
  )
  come <- rbind(held, world$answer(first$expert, first$task))
  expect_gt(length(intersect(next_tasks(crowd, come, 2:3, 40, 0.9999)$task, first$task)), 0)
  expect_true(all(next_tasks(crowd, experts = 1, size = 9, tasks = 1:5)$task %in% 1:5))
})

test_that("a new worker first gets sure items of each label, and is dropped once it proves poor", {
  withr::local_seed(1)
  world <- crowd_world(c(rep(0.9, 12), 0.5, 0.5, NA), 200, 5)
  crowd <- cluster_crowd(world$answers, tasks = 1:220)
  items <- tidy(crowd, "tasks")[next_tasks(crowd, experts = "new", size = 6)$task, ]
  expect_true(all(items$confidence[1:4] > 0.8))
  expect_identical(items$value[1:4], c("no", "yes", "no", "yes"))
  expect_false(any(items$confidence[5:6] > 0.8, na.rm = TRUE))
  later <- rbind(world$answers, data.frame(expert = "new", task = 1:40, value = "YES"))
  expect_identical(next_tasks(crowd, later, c("new", "1"))$expert, "1")
})

test_that("bad requests are refused", {
  crowd <- cluster_crowd(bluebird$answers)
  expect_refusal(next_tasks(crowd), "argument", "experts")
  expect_refusal(next_tasks(crowd, experts = "a", tasks = "none"), "argument", "tasks")
  expect_refusal(next_tasks(crowd, experts = "a", size = 0), "argument", "size")
  expect_refusal(
    next_tasks(crowd, transform(bluebird$answers, value = "C"), "a"),
    "data",
    "which this crowd lacks"
  )
})

test_that("ids that have lost their zeros are still the crowd's", {
  withr::local_seed(1)
  plain <- crowd_world(rep(0.75, 4), 30, 4)$answers
  padded <- transform(plain, expert = sprintf("%02d", expert), task = sprintf("%03d", task))
  expect_identical(nrow(next_tasks(cluster_crowd(padded), plain, "01")), 0L)
  expect_identical(glance(cluster_crowd(plain, tasks = unique(padded$task)))$tasks, 30L)
})

test_that("a job does not seem finished while a worker holds items", {
  withr::local_seed(1)
  answers <- crowd_world(rep(0.9, 4), 30, 4)$answers
  crowd <- cluster_crowd(rbind(answers, data.frame(expert = 5, task = 31:32, value = NA)))
  expect_message(next_tasks(crowd, experts = 1), "2 items are handed out")
  expect_match(printed(crowd), "2 items are handed out")
})
