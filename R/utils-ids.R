# `x` is a count or a vector of ids.
check_ids <- function(x, arg, least = 1) {
  check_given(missing(x), arg)
  if (is.numeric(x) && length(x) == 1 && !inherits(x, "integer64")) {
    return(seq_len(check_size(x, arg, least)))
  }
  check_id_vector(x, arg, least)
}

check_id_vector <- function(x, arg, least = 1) {
  x <- as_ids(x)
  if (!(is.character(x) || is.numeric(x)) || length(x) < least) {
    refuse(arg, paste("a count or a vector of at least", counted(least, "id")), x)
  }
  check_size(length(x), paste0("length(", arg, ")"))
  text <- id_text(x)
  blank <- is.na(x) | !nzchar(text)
  if (any(blank)) {
    fail("argument", "{.arg {arg}} has a missing or empty id at position {some(which(blank))}.")
  }
  if (anyDuplicated(as_utf8(text))) {
    fail(
      "argument",
      "{.arg {arg}} repeats the id {some(quoted(unique(text[duplicated(text)])))}.",
      i = "Give each its own id."
    )
  }
  x
}

# Plain numbers or text. Dates, times and 64-bit integers become the text that the user sees.
as_ids <- function(x) {
  if (inherits(x, c("factor", "Date", "POSIXt", "integer64", "difftime"))) {
    x <- id_text(x)
  }
  if (is.character(x)) {
    translate(as.vector(x))
  } else if (is.atomic(x)) {
    as.vector(x)
  } else {
    x
  }
}

ids_or_count <- function(ids, count, arg) {
  if (!is.null(ids)) {
    return(check_id_vector(ids, arg))
  }
  check_limit(count, max_size, "The number of experts or tasks")
  seq_len(count)
}

# Numbers become text, if the others are.
join_ids <- function(x, y) {
  if (length(y) == 0) {
    x
  } else if (is.null(x) || is.numeric(x) == is.numeric(y)) {
    c(x, y)
  } else {
    c(id_text(x), id_text(y))
  }
}

id_text <- function(ids) {
  if (inherits(ids, "POSIXt")) {
    return(time_text(as.POSIXct(ids)))
  }
  if (inherits(ids, "integer64")) {
    # Ids that were read from a file may come without their methods.
    loadNamespace("bit64")
  }
  if (!is.double(ids) || is.object(ids)) {
    return(as.character(ids))
  }
  # as.character() would write the id 100000 as "1e+05", and follows options(OutDec).
  whole <- is.finite(ids) & ids == floor(ids)
  text <- sprintf("%.0f", ids)
  text[!whole] <- chartr(getOption("OutDec"), ".", as.character(ids[!whole]))
  text
}

# To the microsecond, without idle zeros. format() truncates, hence the half.
time_text <- function(times) {
  text <- sub("[.]?0*$", "", format(times + 5e-7, "%Y-%m-%d %H:%M:%OS6"))
  if (all(is.na(text) | endsWith(text, " 00:00:00"))) sub(" 00:00:00", "", text) else text
}

# Positions of `x` among `ids`. Numbers and their text match, as do ids that a file has trimmed.
match_ids <- function(x, ids) {
  x <- as_ids(x)
  if (is.numeric(x) && is.numeric(ids)) {
    return(match(x, ids))
  }
  text <- as_utf8(id_text(x))
  known <- as_utf8(id_text(ids))
  found <- match(text, known)
  lost <- is.na(found)
  if (any(lost) && is.numeric(ids)) {
    found[lost] <- match(suppressWarnings(as.numeric(text[lost])), ids)
  } else if (any(lost) && is.numeric(x)) {
    numbers <- suppressWarnings(as.numeric(known))
    numbers[numbers %in% numbers[duplicated(numbers)]] <- NA
    found[lost] <- match(x[lost], numbers, incomparables = NA)
  } else if (any(lost) && !anyDuplicated(loose_id(known))) {
    found[lost] <- match(loose_id(text[lost]), loose_id(known))
  }
  found
}

# Without what differs by how an id was written out: spaces, line ends, and a time of midnight.
loose_id <- function(text) sub(" 00:00:00$", "", gsub("\r\n?", "\n", trim(text)))

locate <- function(x, ids, arg, distinct = FALSE) {
  check_given(missing(x), arg)
  check_limit(length(x), max_raw_answers, "The number of ids in {.arg {arg}}")
  x <- as_ids(x)
  if (!is.atomic(x) || is.logical(x)) {
    refuse(arg, "a vector of ids", x)
  }
  found <- match_ids(x, ids)
  if (anyNA(found)) {
    fail(
      "argument",
      "{.arg {arg}} has the unknown id {some(quoted(unique(x[is.na(found)])))}.",
      i = "The ids are {some(quoted(utils::head(ids, 5)), many = length(ids))}."
    )
  }
  if (distinct && anyDuplicated(found)) {
    fail("argument", "{.arg {arg}} repeats the id {quoted(x[anyDuplicated(found)])}.")
  }
  found
}

# `x` has a value for each of `ids`. If it has names, they decide which is whose.
in_order_of <- function(x, ids, arg) {
  if (is.null(names(x))) {
    return(x)
  }
  x[order(locate(names(x), ids, paste0("names(", arg, ")"), distinct = TRUE))]
}

are_numbers <- function(ids) is.numeric(ids) || all(is_number_text(ids, "."))

# A sentence that names the first few `ids`, or NULL if there are none.
note_on <- function(note, ids) {
  if (length(ids) > 0) sprintf(note, some(quoted(id_text(ids))))
}
