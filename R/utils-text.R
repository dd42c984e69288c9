# Text that is the same in every locale.

# As UTF-8. The C locale cannot translate accented text, which then stays as it is, so that it
# still equals the user's own.
translate <- function(text) {
  if (l10n_info()[["UTF-8"]]) {
    return(enc2utf8(text))
  }
  known <- Encoding(text) != "unknown" | !is.na(iconv(text, "", "UTF-8"))
  replace(text, known, enc2utf8(text[known]))
}

# For comparing and writing: text that could not be translated is taken to be UTF-8.
as_utf8 <- function(text) {
  text <- translate(text)
  if (!l10n_info()[["UTF-8"]] && length(text) > 0) {
    Encoding(text) <- "UTF-8"
  }
  text
}

trim <- function(text) {
  text <- as.character(text)
  doubtful <- which(may_be_padded(text))
  marked <- as_utf8(text[doubtful])
  padded <- grepl("^[\\h\\v]|[\\h\\v]$", marked, perl = TRUE)
  if (any(padded)) {
    text[doubtful[padded]] <- trimws(marked[padded], whitespace = "[\\h\\v]")
  }
  text
}

# `f(x)`, for an `f` that works element by element. Columns repeat themselves a great deal.
on_distinct <- function(x, f) {
  distinct <- unique(x)
  f(distinct)[match(x, distinct)]
}

plain_name <- function(name) gsub("[ ._-]+", "_", tolower(as_utf8(trim(name))))
