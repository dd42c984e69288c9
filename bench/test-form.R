# Short forms and adaptive tests, on rows that the fit has not seen. docs/tables.md has the results.
#   Rscript bench/test-form.R [splits = 20] [part of a title] [the folder of the tables]
source("bench/common.R")
source("bench/table-sets.R")
splits <- setting(1, 20)
folder <- commandArgs(trailingOnly = TRUE)[3]

tables <- list(brca = dslabs::brca$x, senate109 = senate109$votes)
for (name in if (!is.na(folder)) c("cattle", "bluebirds")) {
  tables[[name]] <- folder_table(file.path(folder, name), 0)()$data
}
if (!is.na(folder)) {
  genotypes <- read.csv(file.path(folder, "hapmap", "wide.csv.gz"), na.strings = c("", "NA"))
  tables$hapmap <- as.matrix(genotypes[-(1:2)])
}
# These had no part in the design.
tables$olive <- as.matrix(dslabs::olive[-(1:2)])
tables$tissue <- dslabs::tissue_gene_expression$x
groups <- c(olive = 3, tissue = 4)

adaptive_answers <- function(fit, rows) {
  answers <- NULL
  while (nrow(asked <- next_tasks(fit, answers, seq_len(nrow(rows)))) > 0) {
    answers <- rbind(answers, cbind(asked, value = rows[as.matrix(asked)]))
  }
  answers
}

# Each share is of the rows whose label differs from that of their whole row.
judge_split <- function(table, k) {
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
    `top five` = on_tasks(fit$task_ranking$task[1:5]),
    `short form` = on_tasks(form$task[1:5]),
    expected = form$error[5],
    adaptive = differs(answers),
    `form as long` = around[1] + (length %% 1) * diff(around),
    `its length` = length / 100
  )
}

section("Labels that differ from the whole row's (%)", {
  by_row(data.frame(table = names(tables)), function(row) {
    k <- if (row$table %in% names(groups)) groups[[row$table]] else 2
    judge <- function() suppressMessages(suppressWarnings(judge_split(tables[[row$table]], k)))
    data.frame(row, lapply(over_seeds(splits, judge), percent), check.names = FALSE)
  })
})

section("One call for one expert, on 1,000 tasks", {
  table <- as.matrix(sparse_instance(300, 1000, 100, 0.7)) + rnorm(3e5)
  fit <- cluster_experts(table)
  by_row(data.frame(size = c(1, 5)), function(row) {
    answers <- data.frame(expert = "new", task = 1:5, value = 0.35)
    took <- system.time(
      for (call in 1:100) {
        next_tasks(fit, answers, size = row$size)
      }
    )
    data.frame(row, ms = round(10 * took[["elapsed"]], 1))
  })
})
