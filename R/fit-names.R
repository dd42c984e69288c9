# Names for a fit's groups, from the examples in `known`. They are no part of any guarantee.

# A mixture's example is plainly in a group if it has more than this chance of it.
sure_chance <- 0.95

with_group_names <- function(fit, examples) {
  if (is.null(examples)) {
    return(fit)
  }
  fit$known <- `names<-`(examples$names[examples$name], names(fit$groups)[examples$expert])
  labelled <- !is.na(fit$groups[examples$expert])
  expert <- examples$expert[labelled]
  name <- examples$name[labelled]
  chances <- (fit$chances %||% diag(fit$k)[fit$groups, , drop = FALSE])[
    expert,
    seq_len(fit$k),
    drop = FALSE
  ]
  votes <- crossprod(outer(name, seq_along(examples$names), `==`), chances)
  # A name and a group must each be the other's clear first choice.
  leads <- function(x) x > 0.5 & vapply(seq_along(x), function(i) all(x[i] > x[-i] + 0.5), NA)
  matched <- matrix(apply(votes, 2, leads), nrow(votes)) & t(matrix(apply(votes, 1, leads), fit$k))
  # References name their groups by definition.
  if (!anyNA(fit$group_names)) {
    matched <- outer(examples$names, fit$group_names, `==`)
  }
  fit$group_names[col(matched)[matched]] <- examples$names[row(matched)[matched]]
  fit$checks$misnamed <- fit$experts[expert[is_misnamed(chances, name, matched)]]
  fit
}

# Without a group of its name, an example is at odds with any of another name in its group, and any
# of its own name in another.
is_misnamed <- function(chances, name, matched) {
  sure <- chances > sure_chance
  met <- crossprod(outer(name, seq_len(nrow(matched)), `==`), sure) > 0
  at_odds <- met & (rowSums(met) > 1 | rep(colSums(met) > 1, each = nrow(met)))
  ifelse(
    rowSums(matched)[name] > 0,
    !matched[cbind(name, max.col(chances, "first"))],
    rowSums(sure & at_odds[name, , drop = FALSE]) > 0
  )
}

warn_of_misnamed <- function(fit) {
  experts <- id_text(fit$checks$misnamed)
  if (length(experts) == 0) {
    return()
  }
  group <- fit$groups[experts]
  name <- fit$group_names[group]
  said <- sprintf("expert %s is said to be %s", quoted(experts), quoted(fit$known[experts]))
  found <- paste0("group ", group, ifelse(is.na(name), "", sprintf(" (%s)", quoted(name))))
  places <- paste(said, "but is in", found) # nolint: object_usage_linter. The message uses it.
  caution(
    "The answers contradict {.arg known}: {some(places)}.",
    i = "The labels follow the answers. A group whose examples disagree evenly has no name.",
    kind = "known"
  )
}
