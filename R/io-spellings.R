# One option that a table spells in several ways. Each spelling would pass for an option of its own,
# and the rows would be sorted by who typed them.

# A longer answer is free text, in which spacing may be all that tells two writers apart.
longest_option <- 40

# Gives each word of a `table` the usual spelling of its option, and adds the `spellings` that are
# then in use. Those that are `known` from an earlier table come first, and then the commonest.
respelled <- function(table, known = NULL) {
  cells <- which(
    nchar(names(table$value), "bytes") %in% seq_len(longest_option) & !is.na(table$value)
  )
  if (length(cells) == 0) {
    return(table)
  }
  task <- c(if (!is.null(known)) match_ids(known$task, table$tasks), table$task[cells])
  value <- c(known$value, table$value[cells])
  pair <- row_key(task, unname(value))
  first <- match(seq_len(max(pair, 0)), pair)
  words <- value[first]
  uses <- tabulate(pair, length(first))
  option <- row_key(task[first], option_keys(names(words), task[first], uses))
  word <- row_key(unname(words))
  uses <- rowsum(uses, word)[word]
  ranked <- order(first > length(known$value), -uses, names(words), method = "radix")
  usual <- ranked[match(option, option[ranked])]
  is_odd <- usual != seq_along(usual) & first > length(known$value)
  if (any(is_odd)) {
    point_out_spellings(unique(paste(
      quoted(names(words)[is_odd]),
      "for",
      quoted(names(words)[usual[is_odd]])
    )))
    own <- pair[length(known$value) + seq_along(cells)]
    changed <- is_odd[own]
    table$value[cells[changed]] <- words[usual[own[changed]]]
    names(table$value)[cells[changed]] <- names(words)[usual[own[changed]]]
  }
  table$spellings <- list(task = table$tasks[task[first][!is_odd]], value = words[!is_odd])
  table$is_respelled <- any(is_odd)
  table
}

point_out_spellings <- function(changes) {
  advise(
    "Taking {some(changes)}, which differ only in case, spacing or the order of two alleles.",
    i = "To keep them apart, give them different words."
  )
}

# Equal for the spellings of one option. Each of the `words` has its `task` and its `uses`.
option_keys <- function(words, task, uses) {
  task <- row_key(task)
  share_of_task <- function(is) (rowsum(uses * is, task) / rowsum(uses, task))[task]
  bare <- on_distinct(words, function(x) {
    gsub("[\\h\\v]", "", chartr("\u2019", "'", as_utf8(x)), perl = TRUE)
  })
  text <- ifelse(has_cased_alleles(bare, task), bare, on_distinct(bare, tolower))
  pair <- "^(?|([^/|]+)[/|]([^/|]+)|(\\p{L})[:;_]?(\\p{L}))$"
  is_pair <- on_distinct(text, function(x) grepl(pair, x, perl = TRUE))
  half <- function(which) on_distinct(text, function(x) sub(pair, which, x, perl = TRUE))
  one <- half("\\1")
  other <- half("\\2")
  # Rankings such as AB and BA have no word with two equal halves, and genotypes do.
  is_genotype <- is_pair & share_of_task(is_pair) > 0.5
  is_genotype <- is_genotype & any(is_genotype & one == other)
  alleles <- unique(c(one, other))
  one <- match(one, alleles)
  other <- match(other, alleles)
  row_key(replace(text, is_genotype, NA), pmin(one, other), pmax(one, other))
}

# In AA, Aa and aa, the case is the allele. Such a task has only one letter, and either mixes its
# cases in a word or is like most of the table's tasks.
has_cased_alleles <- function(words, task) {
  letter <- on_distinct(words, function(x) {
    sub("^(\\p{L})([/|]?\\1)?$|^.*", "\\1", tolower(x), perl = TRUE)
  })
  has_one <- !task %in% task[letter == "" | letter != letter[match(task, task)]]
  is_mixed <- on_distinct(words, function(x) x != tolower(x) & x != toupper(x))
  has_one & (task %in% task[is_mixed] | mean(has_one[!duplicated(task)]) > 0.5)
}
