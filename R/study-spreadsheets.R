# What spreadsheets do to ids.

# Could a spreadsheet have made the text `shown` of the id `true`? `known`: is it another's id?
is_mangled <- function(shown, true, known) {
  shown <- tidy_number_text(gsub("\\s+", " ", shown))
  true <- tidy_number_text(gsub("\\s+", " ", true))
  tolower(unguard(shown)) == unguard(true) |
    is_rounded(shown, true) |
    !known & is_dated(shown, true)
}

is_rounded <- function(shown, true) {
  as_number <- function(text) {
    as.double(ifelse(is_number_text(text, ".,"), chartr(",", ".", text), NA))
  }
  number <- as_number(shown)
  wanted <- as_number(true)
  # A long number is rounded, or cut to 15 digits, and then written with zeros or an exponent.
  digits <- nchar(gsub("^0+|0+$", "", gsub("e.*|[^0-9]", "", shown)))
  long <- abs(wanted) >= 1e11 | nchar(true) > 15 | grepl("e", shown, fixed = TRUE)
  slack <- ifelse(long, 10^(floor(log10(abs(number))) + 1 - digits), 0)
  rounded <- digits <= 15 &
    (number == wanted | abs(number - wanted) < slack * ifelse(digits == 15, 1, 0.51))
  rounded %in% TRUE
}

# As "2-Jan", "02.01.2026" or a count of days from "1-2", and "9:30:00 AM" from "9:30". The forms
# depend on the language, so any will do for an id that looks like a date or a time.
is_dated <- function(shown, true) {
  months <- paste(tolower(month.abb), collapse = "|")
  part <- sprintf("([0-9]{1,4}|(%s)[a-z]*)", months)
  like_date <- grepl(sprintf("^%1$s([-/:. t]%1$s){1,5}( ?[ap]m?)?$", part), true) |
    grepl(sprintf("^(%1$s)[a-z]*[0-9]{1,4}$|^[0-9]{1,2}((%1$s)[a-z]*| ?[ap]m)$", months), true)
  like_date & grepl("[0-9]", shown) & grepl("[-/:., ]|^[0-9]{5}$", shown)
}
