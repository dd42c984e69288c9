# Tables and files as they come from surveys, annotation tools and people.

test_that("a stray quote never swallows rows silently", {
  lines <- c(
    "expert,task,value,comment",
    "w1,t1,1,ok",
    "w2,t1,0,\"too hard",
    "w3,t1,1,ok",
    "w4,t1,0,ok"
  )
  expect_refusal(read_csv_text(lines), "file", "quote in row 3")
  expect_refusal(read_csv_text(paste0(c(lines[1], "", lines[-1]), "\r")), "file", "quote in row 4")
  expect_refusal(read_csv_text(c(lines, "w5,t1,0,\"meh")), "file", "quote in row 3")
  expect_warning(
    read_csv_text(c(lines, "w5,t1,0,a gap of 5\"")),
    "row 3 holds lines that look like rows"
  )
  inches <- c(lines[1:2], "w2,t1,0,5\" wide", lines[4], "w4,t1,0,6\" wide")
  expect_equal(read_csv_text(inches)$value, c(1, 0, 1, 0))
})

test_that("the separator is the header's, whatever the cells hold", {
  comments <- c(
    "expert,task,value,comment",
    "w1,t1,1,\"a; b",
    "c; d",
    "e; f",
    "g; h\"",
    "w2,t1,0,ok"
  )
  expect_identical(expect_silent(read_csv_text(comments))$expert, c("w1", "w2"))
  ids <- paste0(letters[1:5], ";1|\t", 1:5)
  expect_identical(read_csv_text(c("expert,task,value", paste0(ids, ",t;2,1")))$expert, ids)
  expect_identical(read_csv_text(c("who,u", paste0(ids, ",1")))$expert, ids)
  expect_equal(read_csv_text(c("who;u;v", "p;0,5;1,5", "q;2,5;3,5"))$value, c(0.5, 2.5, 1.5, 3.5))
  late <- sprintf("w%d,t1,0%s", 1:160, ifelse(1:160 == 150, ",,", ""))
  expect_equal(nrow(read_csv_text(c("expert,task,value", late))), 160)
})

test_that("rows that are not read as answers are pointed out", {
  expect_message(
    read_csv_text(c("w0,t1,1", "expert,task,value", "w1,t1,0")),
    "above the header: row 1"
  )
  expect_message(read_csv_text(c("Anna,1,0", "Ben,0,0")), "Row 1 is taken as the header")
  expect_message(read_csv_text(c("who,u,v", "expert,1,0", "novice,0,1")), "above the header")
  levels <- c("who,level,u", "p,novice,1", "q,expert,0", "r,novice,1")
  expect_identical(suppressMessages(read_csv_text(levels))$expert, c("p", "q", "r"))
})

test_that("a wide file's ids are found where they plainly are", {
  last <- c("logic,maps,sums,name", "3,1,0.5,Anna", "7,0,1.25,Ben", "2,1,2,Carl")
  expect_message(read <- read_csv_text(last), "column \"name\"")
  expect_identical(read$expert, rep(c("Anna", "Ben", "Carl"), 3))
  expect_equal(read$value[1:3], c(3, 7, 2))
  ids_of <- function(...) unique(suppressMessages(read_csv_text(c(...)))$expert)
  expect_identical(ids_of("badge,u,name", "01,1,Anna", "02,0,Ben"), c("01", "02"))
  expect_identical(ids_of("badge,u,comment", "7,1,fine", "3,0,slow"), c("7", "3"))
  expect_identical(ids_of(",u,v", "1,1,0", "2,0,0"), c("1", "2"))
  expect_refusal(ids_of("q1,q2", "1,0", "5,1"), "data", "holds values rather than ids")
  expect_refusal(ids_of("u,v", "1.5,0", "5,1"), "data", "holds values rather than ids")
})

test_that("a wide data frame's ids are found, or asked for", {
  expect_message(bandit <- bandit_replay(data.frame(worker_id = 101:104, q1 = 1:4)), "worker_id")
  expect_identical(bandit[c("experts", "tasks")], list(experts = 101:104, tasks = "q1"))
  as_text <- data.frame(q1 = c("1", "0", "5"), q2 = c("2", "2", "1"))
  expect_equal(query_bandit(bandit_replay(as_text), 1:3, "q1"), c(1, 0, 5))
  expect_message(bandit <- bandit_replay(iris), "Species")
  expect_identical(bandit[c("experts", "tasks")], list(experts = 1:150, tasks = names(iris)[1:4]))
  expect_refusal(
    bandit_replay(data.frame(u = c("7", "3"), v = 1:2)),
    "data",
    "ids or values.*expert"
  )
  expect_refusal(bandit_replay(data.frame(worker_id = c(1, 1, 2), u = 1:3)), "data", "comes again")
  expect_refusal(bandit_replay(data.frame(who = "p", item = 1:2, mark = 0)), "data", "is long")
  expect_message(
    bandit <- bandit_replay(data.frame(who = c("p", "q"), HITId = 8:9, u = 1:2)),
    "HITId"
  )
  expect_identical(bandit$tasks, "u")
})

survey <- c(
  "ResponseId,Progress,Duration,Q1,Q2",
  "Response ID,Progress,Seconds taken,First sum,Second sum",
  paste0(
    "\"{\"\"ImportId\"\":\"\"",
    c("id", "progress", "time", "QID1", "QID2"),
    "\"\"}\"",
    collapse = ","
  ),
  "R_a,100,310,1,0",
  "R_b,100,95,0,-99"
)

test_that("a survey's export is read as it comes", {
  expect_refusal(read_csv_text(survey), "data", "skip_rows")
  read <- read_csv_text(survey, skip_rows = 2:3, tasks = c("Q1", "Q2"), na = -99)
  expected <- data.frame(expert = c("R_a", "R_b"), task = rep(c("Q1", "Q2"), each = 2))
  expect_identical(read, cbind(expected, value = c(1, 0, 0, NA)))
  frame <- utils::read.csv(text = survey)
  expect_identical(
    bandit_replay(frame, skip_rows = 1:2, tasks = c("Q1", "Q2"), na = "-99"),
    bandit_replay(read, tasks = c("Q1", "Q2"))
  )
  twice <- suppressMessages(read_csv_text(
    survey[c(1, 4, 5, 4)],
    tasks = "Q1",
    answer_id = "ResponseId"
  ))
  expect_identical(twice$answer_id, c("R_a:Q1", "R_b:Q1"))
  expect_refusal(read_csv_text(survey, tasks = "Q3"), "data", "No column is named \"Q3\"")
  expect_refusal(read_csv_text(survey, skip_rows = 9), "argument", "only 5")
  expect_refusal(read_csv_text(survey, skip_rows = -1), "argument", "skip_rows")
})

test_that("words are read with codes, and a repeated answer id counts once", {
  lines <- c("annotation_id,annotator,item,choice", "17,w1,t1,Positive", "18,w2,t1,Negative")
  read <- function(lines, codes = c(positive = 1, Negative = 0), ...) {
    read_csv_text(
      lines,
      "annotator",
      "item",
      "choice",
      codes = codes,
      answer_id = "annotation_id",
      ...
    )
  }
  expected <- data.frame(
    expert = c("w1", "w2"),
    task = "t1",
    value = c(1, 0),
    answer_id = c("17", "18")
  )
  expect_identical(read(lines[c(1:3, 2)]), expected)
  expect_identical(read(c(lines, "19,w1,t2,unsure"), tasks = "t1"), expected)
  expect_identical(bandit_replay(expected[c(1, 2, 1), ]), bandit_replay(expected[1:3]))
  expect_refusal(read(c(lines, "17,w1,t1,Negative")), "data", "row 2 and another in row 4")
  expect_refusal(read(c(lines, "17,w3,t1,Positive")), "data", "row 2 and another in row 4")
  expect_refusal(read(lines, c(Positive = 1)), "data", "row 3.*Negative.*codes")
  for (codes in list(1:2, c(a = "1"), c(a = 1, A = 0), c(a = Inf))) {
    expect_refusal(read(lines, codes), "argument", "codes")
  }
})

test_that("factors, ordered or not, and matrices are read with codes", {
  votes <- data.frame(V1 = factor(c("n", "y", "y")), V2 = ordered(c("y", NA, "n")))
  numbers <- cbind(V1 = c(0, 1, 1), V2 = c(1, NA, 0))
  for (table in list(votes, as.matrix(votes), replace(numbers + 1, is.na(numbers), -99))) {
    codes <- c(y = 1, n = 0, "1" = 0, "2" = 1)
    read <- suppressMessages(bandit_replay(table, codes = codes, na = -99))
    expect_identical(read, bandit_replay(numbers))
  }
  expect_refusal(bandit_replay(votes), "data", "codes")
})

test_that("a code for missing answers draws a warning that points to na", {
  withr::local_seed(1)
  ratings <- matrix(sample(5, 800, TRUE), 40)
  coded <- replace(ratings, sample(800, 40), -99)
  expect_warning(bandit_replay(coded), "na = -99", class = "banditclust_warning")
  expect_warning(read_csv_text(survey[-(2:3)], tasks = c("Q1", "Q2")), "na = -99")
  expect_length(expect_silent(bandit_replay(coded, na = -99))$record$value, 760)
  expect_silent(bandit_replay(coded, na = numeric()))
  expect_silent(bandit_replay(matrix(sample(0:100, 800, TRUE), 40)))
  expect_silent(bandit_replay(matrix(stats::rpois(800, 3), 40)))
})

test_that("NaN is missing, and a scaled column is numbers", {
  expect_identical(read_csv_text(c("expert,task,value", "p,u,NaN"))$value, NA_real_)
  long <- data.frame(expert = 1:3, task = "u", value = c(-1, 0, 1))
  scaled <- long
  scaled$value <- scale(c(10, 20, 30))
  expect_identical(bandit_replay(scaled), bandit_replay(long))
})

test_that("-1 beside passes or ratings draws that warning too, and beside 1 alone does not", {
  withr::local_seed(1)
  table_of <- function(values) matrix(sample(values, 200, TRUE), 20)
  expect_warning(bandit_replay(table_of(-1:1)), "na = -1", class = "banditclust_warning")
  expect_warning(bandit_replay(table_of(c(-1, 1:5))), "na = -1")
  expect_silent(bandit_replay(table_of(-1:1), na = numeric()))
  expect_silent(bandit_replay(table_of(c(-1, 1))))
  expect_silent(bandit_replay(table_of(-2:2)))
})

test_that("what SPSS declares missing is missing", {
  labelled <- function(x, ...) {
    structure(x, ..., class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", typeof(x)))
  }
  table <- data.frame(expert = c("p", "q", "r"))
  table$u <- labelled(c(1, 8, 2), na_values = 8)
  table$v <- labelled(c(91, 3, 2), na_range = c(90, Inf))
  table$w <- labelled(c("1", "2", "x"), na_values = "x")
  plain <- data.frame(expert = table$expert, u = c(1, NA, 2), v = c(NA, 3, 2), w = c(1, 2, NA))
  expect_identical(bandit_replay(table), bandit_replay(plain))
})

test_that("a column that lists each answer again is named, and one that numbers repeats is not", {
  withr::local_seed(1)
  once <- expand.grid(expert = 1:6, task = 1:5)
  once$value <- rbinom(30, 1, 0.5)
  twice <- rbind(cbind(once, filter = "strict"), cbind(once, filter = "flexible"))
  expect_message(bandit_replay(twice), "column \"filter\"")
  expect_message(bandit_replay(transform(twice, filter = rep(1:2, each = 30))), "\"filter\"")
  twice$value[31:60] <- rbinom(30, 1, 0.5)
  expect_message(bandit_replay(rbind(twice, twice)), "column \"filter\"")
  expect_silent(bandit_replay(cbind(twice[1:3], trial = rep(c("a", "b"), each = 30))))
  expect_silent(bandit_replay(cbind(twice[1:3], day = rep(1:2, each = 30), note = 1:60)))
  expect_silent(bandit_replay(cbind(twice[1:3], team = twice$expert %% 2)))
})
