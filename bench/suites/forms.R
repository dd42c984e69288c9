# Short forms and adaptive tests, on rows that the fit has not seen. docs/tables.md has the table.

adaptive_answers <- function(fit, rows) {
  answers <- NULL
  while (nrow(asked <- next_tasks(fit, answers, seq_len(nrow(rows)))) > 0) {
    answers <- rbind(answers, cbind(asked, value = rows[as.matrix(asked)]))
  }
  answers
}

# Each share is of the rows whose label differs from that of their whole row.
judge_split <- function(table, k = 2) {
  table <- table()$data
  table[table %in% ""] <- NA
  dimnames(table) <- list(NULL, seq_len(ncol(table)))
  seen <- sample(nrow(table), round(2 / 3 * nrow(table)))
  fit <- cluster_experts(unname(table[seen, ]), k = k, categorical = is.character(table))
  rows <- table[-seen, ]
  whole <- predict(fit, rows)$guess
  differs <- function(answers) {
    labels <- predict(fit, answers)
    1 - mean((labels$guess[order(labels$expert)] == whole) %in% TRUE)
  }
  on_tasks <- function(tasks) differs(rows[, tasks, drop = FALSE])
  answers <- adaptive_answers(fit, rows)
  length <- nrow(answers) / nrow(rows)
  form <- short_form(fit, max(5, ceiling(length)), table = TRUE)
  around <- vapply(c(floor(length), ceiling(length)), function(n) on_tasks(form$task[1:n]), 0)
  c(
    top = on_tasks(fit$task_ranking$task[1:5]),
    form = on_tasks(form$task[1:5]),
    expected = form$error[5],
    adaptive = differs(answers),
    as_long = around[1] + (length %% 1) * diff(around),
    length = length
  )
}

list(
  `short-forms` = benchmark(
    "table",
    c(
      tuned(list(
        brca = dslabs_case(brca_table()),
        senate109 = case(senate_table(), quick = TRUE),
        cattle = folder_case("cattle"),
        bluebirds = folder_case("bluebirds"),
        hapmap = case(wide_table("hapmap"), needs = "data/hapmap")
      )),
      list(
        olive = case(olive_table(function(x) x$region), 3, needs = "dslabs"),
        tissue = case(tissue_table(identity), 4, needs = "dslabs")
      )
    ),
    function(...) suppressMessages(suppressWarnings(judge_split(...))),
    runs = 12,
    list(
      `top five (%)` = shown(~top),
      `short form (%)` = lower(~form, TRUE),
      `expected (%)` = shown(~expected),
      `adaptive (%)` = lower(~adaptive, TRUE),
      `form as long (%)` = shown(~as_long),
      `that length` = lower(~length)
    )
  )
)
