# Writes the stored figures into the manual, between `<!-- bench: name -->` and `<!-- end -->`.

manual_pages <- function() c("README.md", Sys.glob("docs/*.md"))

# Returns the pages that change. Every benchmark must have its one place.
write_tables <- function(benchmarks, pages, dry_run = FALSE, stored = stored_figures) {
  opening <- "^<!-- bench: (.*) -->$"
  texts <- lapply(pages, readLines, encoding = "UTF-8")
  placed <- sub(opening, "\\1", grep(opening, unlist(texts), value = TRUE))
  odd <- c(setdiff(names(benchmarks), placed), setdiff(placed, names(benchmarks)))
  odd <- c(odd, placed[duplicated(placed)])
  if (length(odd) > 0) {
    stop("Each benchmark needs just one table in the manual: ", toString(odd), call. = FALSE)
  }
  is_changed <- Map(pages, texts, f = function(page, old) {
    new <- old
    for (first in rev(grep(opening, old))) {
      last <- first + match("<!-- end -->", old[-seq_len(first)])
      benchmark <- benchmarks[[sub(opening, "\\1", old[first])]]
      new <- c(new[seq_len(first)], table_lines(benchmark, stored), new[last:length(new)])
    }
    if (!dry_run && !identical(new, old)) {
      writeLines(new, page, useBytes = TRUE)
    }
    !identical(new, old)
  })
  pages[unlist(is_changed)]
}

table_lines <- function(benchmark, stored) {
  if (!is.null(benchmark$cells)) {
    return(markdown(benchmark$cells(function(name, cases, title) {
      number_text(column_of(stored(name), cases, title)$value, title)
    })))
  }
  figures <- stored(benchmark$name)
  cases <- names(benchmark$cases)
  is_tuned <- vapply(benchmark$cases, `[[`, NA, "tuned")
  labels <- c(
    paste0(cases, ifelse(is_tuned & !all(is_tuned), " \\*", "")),
    names(benchmark$overall)
  )
  columns <- Map(benchmark$figures, names(benchmark$figures), f = function(figure, title) {
    column <- column_of(figures, cases, title)
    if (anyNA(column$runs)) {
      stop("Some figures of ", benchmark$name, " are not stored. Run it first.", call. = FALSE)
    }
    column_text(column, figure, title, benchmark$overall)
  })
  cells <- c(stats::setNames(list(labels), benchmark$rows), columns)
  c(markdown(cells), "", caption(benchmark, figures$runs, is_tuned))
}

column_of <- function(figures, cases, title) {
  figures <- figures[figures$figure == title, ]
  figures[match(cases, figures$case), ]
}

column_text <- function(column, figure, title, overall) {
  last <- if (!is.null(overall)) overall[[1]](column$value, title)
  digits <- digits_for(column$value, title)
  text <- number_text(c(column$value, last), title, digits)
  has_error <- figure$with_error & !is.na(c(column$se, last * NA))
  errors <- number_text(c(column$se, last), title, digits)
  ifelse(has_error, sprintf("%s (%s)", text, errors), text)
}

digits_for <- function(values, title) {
  size <- stats::median(abs(values), na.rm = TRUE)
  if (is_share(title)) {
    1
  } else if (all(values == round(values), na.rm = TRUE) || size >= 30) {
    0
  } else if (size >= 5) {
    1
  } else {
    2
  }
}

number_text <- function(values, title, digits = digits_for(values, title)) {
  ifelse(is.na(values), "", formatC(values, format = "f", digits = digits, big.mark = ","))
}

markdown <- function(cells) {
  line <- function(...) paste("|", paste(..., sep = " | "), "|")
  c(
    do.call(line, as.list(names(cells))),
    paste0("|:--|", strrep("--:|", length(cells) - 1)),
    do.call(line, unname(cells))
  )
}

caption <- function(benchmark, runs, is_tuned) {
  count <- paste(format(unique(range(runs)), big.mark = ",", trim = TRUE), collapse = " to ")
  needs <- unique(unlist(lapply(benchmark$cases, `[[`, "needs")))
  tuning <- if (all(is_tuned)) {
    "All were used in tuning."
  } else if (any(is_tuned)) {
    "Those with a star were used in tuning."
  } else {
    "None was used in tuning."
  }
  sentences <- c(
    sprintf("In `%s`, a row has %s run%s.", benchmark$name, count, if (count == "1") "" else "s"),
    if (!benchmark$timed) tuning,
    if (any(startsWith(as.character(needs), "data/"))) "It needs outside data."
  )
  paste0("*", paste(sentences, collapse = " "), "*")
}

# For a benchmark's `overall` row, which has only the figures of these `titles`.
overall_mean <- function(...) list(mean = overall_of(mean, c(...)))
overall_geometric_mean <- function(...) {
  list(`geometric mean` = overall_of(function(values) exp(mean(log(values))), c(...)))
}
overall_of <- function(summarise, titles) {
  function(values, title) if (title %in% titles) summarise(stats::na.omit(values)) else NA
}
