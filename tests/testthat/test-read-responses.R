clean <- data.frame(
  expert = c("04", "NA", "Zo\u00eb", "04", "NA", "Zo\u00eb"),
  task = rep(c("sums", "maps"), each = 3),
  value = c(0.5, 1, 0, -2.25, NA, 1)
)
layouts <- list(
  long = c("expert,task,value", paste(clean$expert, clean$task, clean$value, sep = ",")),
  wide = c("expert,sums,maps", "04,0.5,-2.25", "NA,1,NA", "Zo\u00eb,0,1")
)

variants <- list(
  plain = identity,
  semicolons = function(lines) chartr(",", ";", lines),
  `decimal commas` = function(lines) chartr(",.", ";,", lines),
  `quoted decimal commas` = function(lines) gsub("(-?[0-9])[.]([0-9]+)", "\"\\1,\\2\"", lines),
  tabs = function(lines) chartr(",", "\t", lines),
  `a byte-order mark` = function(lines) c(paste0("\ufeff", lines[1]), lines[-1]),
  `Windows line ends` = function(lines) paste0(lines, "\r"),
  `empty rows` = function(lines) c("", lines[1:2], "", ",,", lines[-(1:2)], ",,", ""),
  `a title` = function(lines) c("Marks for week 1", "", lines),
  `a title with commas` = function(lines) c("Marks, week 1", lines),
  `a padded title` = function(lines) c("Marks,,", ",,", lines),
  `quotes everywhere` = function(lines) paste0("\"", gsub(",", "\",\"", lines), "\""),
  `spaces around quotes` = function(lines) paste0(" \"", gsub(",", "\" , \"", lines), "\" "),
  `old Mac line ends` = function(lines) paste(lines, collapse = "\r"),
  spaces = function(lines) gsub(",", " , ", lines),
  `an empty last column` = function(lines) paste0(lines, ","),
  `TRUE and FALSE` = function(lines) {
    gsub(",0(,|$)", ",false\\1", gsub(",1(,|$)", ",TRUE\\1", lines))
  },
  capitals = function(lines) sub("expert", "EXPERT", sub("task,value", "Task,Value", lines)),
  `a repeated header` = function(lines) c(lines[1:2], lines[-2])
)

for (layout in names(layouts)) {
  for (variant in names(variants)) {
    test_that(paste("a", layout, "file reads with", variant), {
      expect_identical(read_csv_text(variants[[variant]](layouts[[layout]])), clean)
    })
  }
}

test_that("columns may come in any order, or be named by argument", {
  lines <- c("mark,note,who,what", paste(clean$value, "x", clean$expert, clean$task, sep = ","))
  expect_identical(read_csv_text(lines, expert = "who", task = "what", value = "mark"), clean)
  expect_refusal(read_csv_text(lines), "data")
})

test_that("a blank value is no answer, and NA is one", {
  lines <- c("expert,task,value", "p,u,", "q,u,NA")
  expect_identical(read_csv_text(lines), data.frame(expert = "q", task = "u", value = NA_real_))
  expect_equal(nrow(read_csv_text(lines, blank = "NA")), 2)
})

test_that("a row of totals is pointed out", {
  expect_message(read_csv_text(c(layouts$wide, "Total,1.5,-1.25")), "\"Total\" is read as data")
})

test_that("what is ambiguous or broken is refused with its cause", {
  header <- "expert,task,value"
  expect_refusal(read_csv_text(c(header, "p,u,1", "q,u,high")), "data", "row 3.*high")
  expect_refusal(read_csv_text(c(header, "p,u,0,5", "q,u,1")), "data", "Row 2.*decimal commas")
  expect_refusal(read_csv_text(c(header, "p,u,\"1,234\"")), "data", "thousands")
  expect_refusal(read_csv_text(c("expert;task;value", "p;u;0,5", "q;u;0.5")), "data", "mix decimal")
  expect_refusal(read_csv_text(c(header, ",u,1")), "data", "expert is missing in row 2")
  expect_refusal(read_csv_text(c("expert,task,value,Value", "p,u,1,2")), "data", "More than one")
  expect_refusal(read_csv_text(raw()), "file")
  expect_refusal(read_responses(tempfile()), "file")
  latin <- iconv(paste(layouts$long, collapse = "\n"), "UTF-8", "latin1", toRaw = TRUE)[[1]]
  expect_refusal(read_csv_text(latin), "file", "Latin-1")
  expect_identical(read_csv_text(latin, encoding = "Latin-1"), clean)
})

test_that("awkward ids come back from a sheet unchanged, and none is a formula", {
  withr::local_seed(1)
  ids <- c("=1+1", "'=2", "+x", "@y", "-3", "04", "NA", "Zo\u00eb", "a,b;c", "say \"hi\"")
  study <- start_study(ids, c("=SUM(A1)", "t"), method = method_uniform(), budget = 20)
  for (sep in c(",", ";", "\t")) {
    file <- write_queries(study, withr::local_tempfile(), sep)
    lines <- readLines(file, encoding = "UTF-8")
    expect_false(any(grepl(paste0(sep, "\"?[=+@]"), lines)))
    filled <- read_csv_text(c(lines[1], paste0(lines[-1], 1)))
    expect_identical(filled[c("expert", "task")], study_ask(study)[c("expert", "task")])
  }
})

test_that("a sheet can come back in parts, and twice", {
  withr::local_seed(1)
  study <- start_study(4, 2, method = method_uniform(), budget = 16)
  file <- write_queries(study, withr::local_tempfile())
  expect_refusal(write_queries(study, file), "file", "overwrite")
  lines <- readLines(file, encoding = "UTF-8")
  part <- read_csv_text(c(lines[1], paste0(lines[-1], c("", 1))))
  study <- study_tell(study_tell(study, part), part)
  expect_equal(study_ask(study)$n, rep(1, 8))
  rest <- read_responses(write_queries(study, file, overwrite = TRUE), blank = "NA")
  expect_setequal(c(part$answer_id, rest$answer_id), sheet_ids(study, 1:16))
})

test_that("UTF-16 is read with its encoding, and refused with that advice without it", {
  experts <- c("\u0141ukasz", "\u4e00", "N")
  text <- paste0("\ufeffexpert\tu\r\n", paste0(experts, "\t", 1:3, "\r\n", collapse = ""))
  in_bytes <- function(encoding) iconv(text, "UTF-8", encoding, toRaw = TRUE)[[1]]
  expect_refusal(read_csv_text(in_bytes("UTF-16LE")), "file", "encoding = \"UTF-16\"")
  expect_identical(read_csv_text(in_bytes("UTF-16LE"), encoding = "UTF-16")$expert, experts)
  expect_identical(read_csv_text(in_bytes("UTF-16BE"), encoding = "UTF-16BE")$expert, experts)
  expect_refusal(read_csv_text(in_bytes("UTF-16LE"), encoding = "Latin-1"), "file", "UTF-16")
})

test_that("zero bytes that pad a cell end nothing", {
  bytes <- c(charToRaw("expert,u\np,1"), as.raw(0), charToRaw("\nq,0\n"))
  expect_identical(read_csv_text(bytes)$value, c(1, 0))
})

test_that("a mark that may group thousands is not guessed", {
  with_values <- function(sep, values, ...) {
    lines <- paste(c("expert", letters[seq_along(values)]), c("u", values), sep = sep)
    read_csv_text(lines, ...)$value
  }
  expect_refusal(with_values("\t", c("1.250", "980", "1.100")), "data", "thousands.*`dec`")
  expect_refusal(with_values(";", c("1,250", "980")), "data", "thousands.*`dec`")
  expect_refusal(with_values("|", c("1.250", "7")), "data", "thousands.*`dec`")
  expect_identical(with_values("\t", c("1.250", "980"), dec = "."), c(1.25, 980))
  expect_message(expect_identical(with_values("\t", c("1.125", "2")), c(1.125, 2)), "`dec`")
  for (values in list(c("1.250", "0.980"), c("1.250", "2.5"), c("1.250", "1980"))) {
    expect_identical(expect_silent(with_values("\t", values)), as.double(values))
  }
  expect_identical(expect_silent(with_values(",", c("1.250", "980"))), c(1.25, 980))
})

test_that("several ticked boxes are not taken for a decimal", {
  lines <- c("id,Q1,Q2", "a,4,\"1,3\"", "b,5,2", "c,2,\"1,10\"")
  read <- function(lines, ...) read_csv_text(lines, expert = "id", ...)$value
  expect_refusal(read(lines), "data", "Q2.*several choices")
  expect_refusal(read(c("id;Q1;Q2", "a;4;1,3", "c;2;1,10")), "data", "Q2.*several choices")
  expect_message(read(lines[1:3]), "Q2.*several\\s+choices")
  expect_identical(expect_silent(read(lines, tasks = "Q1")), c(4, 5, 2))
  expect_identical(expect_silent(read(lines[1:2], dec = ",")), c(4, 1.3))
})

test_that("a wide file may have a row for each task, and no argument is ignored", {
  lines <- c("question,alpha,beta", "q1,1,0", "q2,1,1")
  read <- function(...) read_csv_text(lines, layout = "wide", ...)
  expected <- data.frame(
    expert = rep(c("alpha", "beta"), each = 2),
    task = c("q1", "q2"),
    value = c(1, 1, 0, 1)
  )
  expect_identical(read(task = "question"), expected)
  expect_identical(read(task = "question", tasks = "q1")$value, c(1, 0))
  expect_refusal(read(task = "question", expert = "alpha"), "argument", "only `expert`")
  expect_refusal(read(value = "alpha"), "argument", "no column of values")
  expect_refusal(read_csv_text(c("answer_id,value", "x,1"), tasks = "u"), "argument", "`tasks`")
  numbers <- cbind(badge = c(7, 3), u = 0:1)
  expect_identical(bandit_replay(numbers, expert = "badge")$experts, c(7, 3))
  expect_refusal(bandit_replay(numbers, value = "mark"), "data", "No column is named \"mark\"")
})

test_that("a word that a parser might keep for itself is read", {
  lines <- c("expert,task,value", "[EMPTY],u,[EMPTY]", "q,u,yes")
  read <- read_csv_text(lines, codes = c("[EMPTY]" = 0, yes = 1))
  expect_identical(read, data.frame(expert = c("[EMPTY]", "q"), task = "u", value = c(0, 1)))
})

test_that("JSON is named, with the call that reads it", {
  records <- sprintf("{\"expert\": \"%s\", \"task\": \"u\", \"value\": 1}", c("p", "q"))
  expect_refusal(read_csv_text(records), "file", "JSON.*jsonlite::stream_in")
  expect_refusal(read_csv_text(c("[", toString(records), "]")), "file", "jsonlite::fromJSON")
})

test_that("a long file with accents, Windows line ends and a late wide row is read whole", {
  rows <- sprintf("Zo\u00eb %d,u,%d", 1:4e4, 1:4e4)
  read <- read_csv_text(paste0(c("expert,task,value", replace(rows, 3e4, "x,u,30000,,")), "\r"))
  expect_identical(read$value, as.double(1:4e4))
  expect_identical(read$expert[4e4], "Zo\u00eb 40000")
})

test_that("a compressed file is read whole, or refused with the cause", {
  withr::local_seed(1)
  lines <- c("expert,task,value", sprintf("w%d,u,%d", 1:2e4, sample(99, 2e4, TRUE)))
  for (open in list(gzfile, bzfile, xzfile)) {
    path <- withr::local_tempfile()
    withr::with_connection(list(to = open(path, "wb")), writeLines(lines, to))
    expect_equal(nrow(read_responses(path)), 2e4)
    bytes <- readBin(path, "raw", 1e6)
    for (kept in c(5, 0.6 * length(bytes), length(bytes) - 9)) {
      expect_refusal(read_csv_text(bytes[seq_len(kept)]), "file", "cut short")
    }
  }
})

test_that("a zip is read if it holds one table", {
  skip_if(Sys.which("zip") == "")
  withr::local_dir(withr::local_tempdir())
  lapply(c("a.csv", "b.csv"), writeLines, text = enc2utf8(layouts$long), useBytes = TRUE)
  utils::zip("all.zip", "a.csv", "-q")
  expect_identical(read_responses("all.zip"), clean)
  utils::zip("all.zip", "b.csv", "-q")
  expect_refusal(read_responses("all.zip"), "file", "several files")
})

test_that("a zip with a flipped bit is refused, or else read as it was", {
  withr::local_dir(withr::local_tempdir())
  withr::local_seed(1)
  utils::write.csv(data.frame(expert = 1:300, task = "t", value = stats::runif(300)), "a.csv")
  zip::zip("a.zip", "a.csv")
  bytes <- readBin("a.zip", "raw", 1e5)
  whole <- read_responses("a.zip")
  outcomes <- vapply(sample(length(bytes), 80), FUN.VALUE = "", function(place) {
    writeBin(replace(bytes, place, xor(bytes[place], as.raw(2^sample(0:7, 1)))), "b.zip")
    tryCatch(
      if (identical(read_responses("b.zip"), whole)) "whole" else "other",
      banditclust_error_file = function(problem) "refused"
    )
  })
  expect_false("other" %in% outcomes)
  expect_gt(sum(outcomes == "refused"), 60)
})

test_that("a bzip2 file of several parts is read whole, or refused if a later part is cut", {
  lines <- paste0(c("expert,task,value", paste0(1:300, ",t,", sqrt(1:300))), "\n")
  part <- function(rows) memCompress(paste(lines[rows], collapse = ""), "bzip2")
  bytes <- c(part(1:150), part(151:301))
  expect_equal(nrow(read_csv_text(bytes)), 300)
  for (kept in c(length(bytes) - 100, length(part(1:150)) + 2)) {
    expect_refusal(read_csv_text(bytes[seq_len(kept)]), "file", "cut short")
  }
})
