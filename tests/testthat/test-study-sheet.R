uniform_study <- function(experts, tasks, each = 1, ...) {
  withr::local_seed(1)
  budget <- each * length(check_ids(experts, "")) * length(check_ids(tasks, ""))
  start_study(experts, tasks, method = method_uniform(), budget = budget, ...)
}

blank_sheet <- function(study, ...) {
  read_responses(write_queries(study, withr::local_tempfile(), ...), blank = "NA")
}

filled_sheet <- function(study, value = seq_len(nrow(sheet))) {
  sheet <- blank_sheet(study)
  sheet$value <- value
  sheet
}

test_that("the answer id decides the cell when a spreadsheet has changed the ids", {
  study <- uniform_study(c("9912140000000001", "9912141234567891", "04", "TRUE"), c("1.1", "1.10"))
  sheet <- filled_sheet(study)
  clean <- study_tell(study, sheet)
  for (long_id in list(
    rep("9.91214E+15", 2),
    rep("9,91214E+15", 2),
    c("9912140000000000", "9912141234567890")
  )) {
    mangled <- transform(sheet, task = "1.1", expert = rep(c(long_id, "4", "true"), each = 2))
    expect_identical(study_tell(study, mangled), clean)
  }
  expect_identical(study_tell(study, transform(sheet, task = 1.1)), clean)
  expect_identical(study_tell(study, sheet[c("answer_id", "value")]), clean)
  expect_identical(study_tell(clean, mangled), clean)
  alone <- read_csv_text(c("answer_id,value", paste0(sheet$answer_id, ",", sheet$value)))
  expect_identical(study_tell(study, alone), clean)
})

test_that("a row that contradicts its answer id is refused", {
  study <- uniform_study(c("p", "q", "9912140000000001", "9912140000000002"), 1:2)
  sheet <- filled_sheet(study)
  refused <- function(column, row, text, pattern) {
    sheet[[column]][row] <- text
    expect_equal(expect_refusal(study_tell(study, sheet), "data", pattern)$rows, row)
  }
  refused("expert", 1, "q", "another expert in row 1")
  refused("expert", 1, "nobody", "another expert")
  refused("expert", 5, "9912140000000002", "another expert")
  refused("task", 1, "2", "another task")
  refused("answer_id", 2, "r2-2", "not asked for in the open round")
  refused("answer_id", 2, "r1-99", "not asked for in the open round")
})

test_that("an earlier round's sheet is never credited to the open round", {
  study <- uniform_study(2, 2)
  sheet <- filled_sheet(study)
  later <- study_extend(study_tell(study, sheet[1:3]), 4)
  expect_refusal(study_tell(later, sheet), "data", "earlier round")
})

test_that("answers of the open round can be corrected, and those of a closed one cannot", {
  study <- uniform_study(3, 2, sigma = 1)
  sheet <- filled_sheet(study)
  slip <- transform(sheet, value = replace(value, 1:2, c(2.5, NA)))
  open <- study_tell(study, slip[1:4, ])
  expect_refusal(study_tell(open, sheet), "data", "replace = TRUE")
  expect_identical(study_tell(open, sheet, replace = TRUE), study_tell(study, sheet))
  expect_identical(
    study_tell(open, sheet[1:2, 3:4], replace = TRUE),
    study_tell(study, sheet[1:4, ])
  )
  expect_refusal(study_tell(open, sheet[1, 1:3], replace = TRUE), "data", "answer_id")
  expect_refusal(study_tell(study_tell(study, slip), sheet, replace = TRUE), "data", "closed round")
})

test_that("a wild value draws a warning while it can be corrected, in any round", {
  withr::local_seed(1)
  f <- function(expert, task) stats::rnorm(length(expert), 7 + 1.5 * (expert %% 2))
  study <- start_study(10, 3, sigma = 1, budget = 1e4)
  rounds <- 0
  while (nrow(owed <- study_ask(study)) > 0) {
    sheet <- filled_sheet(study, answers_to(owed, f)$value)
    slip <- transform(sheet, value = replace(value, 1, 85))
    right <- expect_silent(study_tell(study, sheet))
    expect_warning(wrong <- study_tell(study, slip), "85 from", class = "banditclust_warning_wild")
    wrong <- load_study(save_study(wrong, withr::local_tempfile()))
    expect_identical(study_tell(wrong, sheet, replace = TRUE), right)
    study <- right
    rounds <- rounds + 1
  }
  expect_gt(rounds, 20)
})

test_that("a wild value with no id is given one, and the next round's first answer settles it", {
  withr::local_seed(1)
  study <- start_study(10, 3, sigma = 1, budget = 1e4)
  answers <- answers_to(study_ask(study), function(expert, task) c(85, 8, 9))
  expect_warning(wrong <- study_tell(study, answers), "wild-1-1")
  fix <- data.frame(answer_id = "wild-1-1", value = 8.5)
  expect_equal(raw_answers(study_tell(wrong, fix, replace = TRUE))$value, c(8.5, 8, 9))
  later <- suppressWarnings(study_tell(wrong, filled_sheet(wrong, 8)[1, ]))
  expect_refusal(study_tell(later, fix, replace = TRUE), "data", "closed round")
})

test_that("an export is told as it comes", {
  study <- uniform_study(c("p", "q"), c("Q1", "Q2"))
  export <- data.frame(
    ResponseId = c("p", "q"),
    Seconds = 9,
    Q1 = c("yes", "no"),
    Q2 = c("No", "-99")
  )
  told <- study_tell(study, export, codes = c(yes = 1, no = 0), na = -99, tasks = c("Q1", "Q2"))
  expect_equal(raw_answers(told)$value, c(1, 0, 0, NA))
})

test_that("a round past a spreadsheet's size is refused, and can be written in parts", {
  study <- uniform_study(2, 5, each = 1e6)
  expect_refusal(write_queries(study, withr::local_tempfile()), "limit", "1,048,576.*rows =")
  expect_identical(blank_sheet(study, rows = 1e7 + -1:5)$answer_id, c("r1-9999999", "r1-10000000"))
  expect_identical(blank_sheet(study, rows = 1, experts = 2)$answer_id, "r1-5000001")
  expect_refusal(blank_sheet(study, rows = 0), "argument", "rows")
})

test_that("awkward ids and comments pass through sheets, and no answer is lost or moved", {
  withr::local_seed(1)
  pieces <- c(
    "a",
    "1",
    "0",
    ".",
    ",",
    ";",
    "|",
    "\t",
    "\"",
    "'",
    " ",
    "\n",
    "=",
    "-",
    "\\",
    "#",
    "E",
    "NA",
    "\u00e9",
    "{",
    "value"
  )
  awkward <- function(count, most) {
    replicate(count, paste(sample(pieces, sample(most, 1), TRUE), collapse = ""))
  }
  awkward_ids <- function(count) c(unique(grep("\\S", awkward(count, 4), value = TRUE)), "x", "y")
  for (case in 1:60) {
    study <- uniform_study(awkward_ids(5), awkward_ids(2), each = sample(2, 1))
    expected <- answers_to(study_ask(study), function(expert, task) seq_along(expert) / 4)
    sep <- sample(c(",", ";", "\t"), 1)
    file <- withr::local_tempfile()
    while (nrow(study_ask(study)) > 0) {
      write_queries(study, file, sep, overwrite = TRUE, rows = c(1, sample(40, 15)))
      # Another reader and writer stand in for the spreadsheet.
      sheet <- utils::read.csv(
        file,
        sep = sep,
        colClasses = "character",
        na.strings = NULL,
        encoding = "UTF-8"
      )
      names(sheet)[1] <- "answer_id"
      sheet$value <- expected$value[as.integer(sub("r1-", "", sheet$answer_id))]
      sheet$comment <- awkward(nrow(sheet), 12)
      sheet <- sheet[sample(nrow(sheet)), sample(5)]
      readr::write_delim(sheet, file, sep, eol = sample(c("\n", "\r\n"), 1))
      study <- study_tell(
        study,
        suppressWarnings(read_responses(file), classes = "banditclust_warning")
      )
    }
    told <- raw_answers(study)
    expect_equal(told[order(told$value), names(expected)], expected, ignore_attr = TRUE)
  }
})
