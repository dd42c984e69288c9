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
  refused("answer_id", 2, sub("r1", "r2", sheet$answer_id[2]), "not given out")
  refused("answer_id", 2, "r1-2", "not given out")
  refused("answer_id", 2, sub("-2-", "-99-", sheet$answer_id[2]), "not asked for in the open round")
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
  expect_as_if(study_tell(open, sheet, replace = TRUE), study_tell(study, sheet))
  expect_as_if(study_tell(open, sheet[1:2, 3:4], replace = TRUE), study_tell(study, sheet[1:4, ]))
  expect_refusal(study_tell(open, sheet[1, 1:3], replace = TRUE), "data", "answer_id")
  expect_as_if(study_tell(study_tell(study, slip), sheet, TRUE), study_tell(study, sheet))
  closed <- study_tell(study, transform(sheet, value = replace(value, 1, 2.5)))
  expect_refusal(study_tell(closed, sheet, TRUE), "data", "closed round.*go on")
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
    expect_as_if(suppressMessages(study_tell(wrong, sheet, replace = TRUE)), right)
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
  expect_equal(raw_answers(suppressMessages(study_tell(wrong, fix, TRUE)))$value, c(8.5, 8, 9))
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
  slots <- function(...) parse_sheet_ids(blank_sheet(study, ...)$answer_id)$slot
  expect_identical(slots(rows = 1e7 + -1:5), c(9999999, 1e7))
  expect_identical(slots(rows = 1, experts = 2), 5000001)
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
      sheet$value <- expected$value[parse_sheet_ids(sheet$answer_id)$slot]
      sheet$comment <- awkward(nrow(sheet), 12)
      sheet <- sheet[sample(nrow(sheet)), sample(5)]
      data.table::fwrite(sheet, file, sep = sep, eol = sample(c("\n", "\r\n"), 1))
      study <- study_tell(
        study,
        suppressWarnings(read_responses(file), classes = "banditclust_warning")
      )
    }
    told <- raw_answers(study)
    expect_equal(told[order(told$value), names(expected)], expected, ignore_attr = TRUE)
  }
})

test_that("a sheet of another study is refused, though its slots exist here", {
  study <- uniform_study(c("p", "q"), 2)
  withr::local_seed(2)
  others <- list(
    uniform_study(c("q", "p"), 2),
    start_study(c("p", "q"), 2, method = method_uniform(), budget = 4),
    load_study(fixture_path("format-4", "sequential.rds"))
  )
  for (other in others) {
    sheet <- filled_sheet(other)[1, c("answer_id", "value")]
    problem <- expect_refusal(study_tell(study, sheet), "data", "not given out")
    expect_no_match(conditionMessage(problem), "alone")
    expect_refusal(study_tell(other, filled_sheet(study)[1, 3:4]), "data", "another study")
  }
})

test_that("a sheet that was out before a correction planned its round anew is refused", {
  withr::local_seed(1)
  f <- function(expert, task) stats::rnorm(length(expert), 7 + 1.5 * (expert %% 2))
  study <- start_study(10, 3, sigma = 1, budget = 1e4)
  sheet <- filled_sheet(study, answers_to(study_ask(study), f)$value)
  wrong <- suppressWarnings(study_tell(study, transform(sheet, value = replace(value, 1, 85))))
  outdated <- filled_sheet(wrong, 7)
  expect_message(right <- study_tell(wrong, sheet, replace = TRUE), "send a new one")
  expect_refusal(study_tell(right, outdated[3:4]), "data", "planned its round anew")
})

test_that("a stored study counts a slot once, whichever of its two ids it comes with", {
  study <- load_study(fixture_path("format-4", "sequential.rds"))
  old <- read_responses(fixture_path("format-4", "sequential-sheet.csv"), blank = "NA")
  old$value <- 5
  new <- filled_sheet(study, 5)
  expect_false(any(new$answer_id %in% old$answer_id))
  for (pair in list(list(old[1, ], new[1, ]), list(new, old))) {
    once <- suppressWarnings(study_tell(study, pair[[1]]))
    expect_identical(study_tell(once, pair[[2]]), once)
  }
})

test_that("ids that a spreadsheet made dates or times of do no harm", {
  study <- uniform_study(c("1-2", "3/4", "SEPT2", "x"), c("9:30", "14:05"))
  sheet <- filled_sheet(study)
  for (shown in list(
    c("2-Jan", "04.03.2026", "2-Sep", "9:30:00 AM", "2:05 PM"),
    c("46024", "2026-03-04", "02. Sep", "0.395833333", "14:05:00")
  )) {
    mangled <- transform(sheet, expert = rep(c(shown[1:3], "x"), each = 2), task = shown[4:5])
    expect_identical(study_tell(study, mangled), study_tell(study, sheet))
  }
  expect_refusal(study_tell(study, transform(sheet, task = rev(task))), "data", "another task")
  expect_refusal(study_tell(study, transform(sheet, expert = "2-Jan")), "data", "row 7, 8")
})

test_that("two studies that began alike do not take each other's sheets", {
  sites <- replicate(2, withr::with_seed(1, start_study(30, 4, 1, budget = 1e4)), simplify = FALSE)
  expect_identical(study_ask(sites[[1]]), study_ask(sites[[2]]))
  expect_refusal(study_tell(sites[[1]], filled_sheet(sites[[2]])), "data", "another study")
})

test_that("a late worker's blank rows stay owed, whichever reader made them NA", {
  withr::local_seed(1)
  for (method in all_methods[c("batched", "mixture", "uniform")]) {
    study <- start_study(30, 4, bounds = 0:1, method = method, budget = 3000)
    rows <- utils::read.csv(write_queries(study, tempfile()), fileEncoding = "UTF-8-BOM")
    expect_refusal(study_tell(study, rows), "data", "no answer in it.*read_responses")
    rows$value <- stats::rbinom(nrow(rows), 1, 0.5)
    late <- rows$expert %% 3 == 0
    expect_message(
      part <- study_tell(study, transform(rows, value = replace(value, late, NA))),
      sprintf("Took %s answers.*%d rows were blank", count_text(sum(!late)), sum(late))
    )
    expect_equal(sum(study_ask(part)$n), sum(late))
    expect_identical(study_ask(study_tell(part, rows)), study_ask(study_tell(study, rows)))
  }
})

test_that("an NA that ended a round can be replaced until the next round's first answer", {
  study <- uniform_study(3, 2, sigma = 1)
  sheet <- filled_sheet(study)
  lacking <- sheet
  lacking$value[1] <- NA
  expect_message(closed <- study_tell(study, lacking), "Took 5 answers.*1 was NA")
  expect_as_if(study_tell(closed, sheet, replace = TRUE), study_tell(study, sheet))
})
