# The sentences that say who is not what it should be, under a tolerance.

most_sentences <- 12
# What verify_experts() calls the one model of references who have no name for it.
unnamed_model <- "reference"

verdict_notes <- function(fit) {
  if (is.null(fit$method$tolerance) || fit$status == "faulty_references") {
    return(NULL)
  }
  experts <- c(
    list(id = quoted(id_text(fit$experts)), verdict = verdicts(fit)),
    nearest_columns(fit)
  )
  is_claimed <- !is.na(experts$claimed %||% NA) & !id_text(fit$experts) %in% names(fit[["known"]])
  is_off <- is_claimed & (experts$as_claimed %||% NA) %in% FALSE
  is_unlike <- !is_claimed & experts$verdict == "unlike all"
  is_unlucky <- is_claimed & !is_off & (experts$excess_low >= fit$method$tolerance) %in% TRUE
  is_nearer_another <- is_claimed &
    !is_off &
    !is_unlucky &
    (fit$group_names[fit$guess] != experts$claimed) %in% TRUE &
    experts$verdict != "undecided"
  is_mixed <- !is_claimed & experts$verdict == "mixed"
  sentences <- c(
    vapply(utils::head(which(is_off), most_sentences), not_as_claimed_text, "", fit, experts),
    if (sum(is_off) > most_sentences) {
      sprintf("tidy() has the other %s.", count_text(sum(is_off) - most_sentences))
    },
    note_on(
      paste(
        "%s is nearer to another model than its own, but the two are too alike to be sure.",
        "To settle that, verify again on prompts on which they differ more."
      ),
      fit$experts[is_nearer_another]
    ),
    note_on(
      paste(
        "%s is past the tolerance, but no further than luck takes a true copy of so noisy a model",
        "on so few tasks. To settle that, verify again with more tasks or a wider tolerance."
      ),
      fit$experts[is_unlucky]
    ),
    naming_all(
      "%s matches none of the references.",
      "%s match none of the references.",
      experts$id[is_unlike]
    ),
    naming_all(
      "%s answers like a mix of groups.",
      "%s answer like a mix of groups.",
      experts$id[is_mixed]
    )
  )
  c(
    claims_note(take(experts, is_claimed)),
    sprintf("* %s", sentences),
    differences_notes(fit, fit$experts[is_off | is_unlike]),
    agreement_note(fit),
    if (any(is_claimed & experts$as_claimed %in% TRUE)) lookalike_note(fit),
    if (any(is_off | is_unlike)) frozen_reference_note(fit)
  )
}

naming_all <- function(one, many, ids) {
  if (length(ids) > 0) {
    sprintf(if (length(ids) == 1) one else many, if (length(ids) > 5) some(ids) else in_words(ids))
  }
}

claims_note <- function(experts) {
  if (length(experts$id) == 0) {
    return(NULL)
  }
  paste(
    c(
      sprintf(
        "As claimed: %s of %s.",
        count_text(sum(experts$as_claimed %in% TRUE)),
        count_text(length(experts$id))
      ),
      naming_all("%s is undecided.", "%s are undecided.", experts$id[is.na(experts$as_claimed)])
    ),
    collapse = " "
  )
}

not_as_claimed_text <- function(place, fit, experts) {
  expert <- take(experts, place)
  names <- quoted(fit$group_names)
  toward <- fit$mixed$toward[fit$mixed$expert == fit$experts[place]]
  finding <- if (expert$verdict == "labelled") {
    paste("it answers like", names[fit$groups[place]])
  } else if (expert$verdict == "mixed") {
    sprintf(
      "it answers like a mix of %s and more than %s of %s",
      names[fit$guess[place]],
      percent_text(fit$method$tolerance),
      names[toward]
    )
  } else {
    sprintf(
      "about %s of its answers are not what that model would say (at least %s)",
      percent_text(round(expert$excess, 2)),
      percent_text(max(fit$method$tolerance, floor(100 * expert$excess_low) / 100))
    )
  }
  model <- if (expert$claimed == unnamed_model) "the references' model" else quoted(expert$claimed)
  sprintf("%s is said to be %s, but %s.", expert$id, model, finding)
}

# One reply of each of the first few, and the remedy if only their spelling is at fault.
differences_notes <- function(fit, experts) {
  cells <- take(fit$differences, fit$differences$expert %in% experts)
  if (length(cells$expert) == 0) {
    return(NULL)
  }
  is_spelling <- bare_text(cells$answer) == bare_text(cells$expected) & is.character(cells$answer)
  is_misspelt <- stats::ave(as.double(is_spelling), row_key(cells$expert)) > 0.5
  typical <- which(is_spelling == is_misspelt)
  shown <- take(cells, utils::head(typical[!duplicated(cells$expert[typical])], 3))
  examples <- sprintf(
    "on task %s, %s answered %s instead of %s",
    quoted(id_text(shown$task)),
    quoted(id_text(shown$expert)),
    reply_text(shown$answer),
    reply_text(shown$expected)
  )
  c(
    sprintf(
      'For example, %s. tidy(fit, "differences") has them all.',
      paste(examples, collapse = "; ")
    ),
    if (any(is_misspelt)) {
      paste(
        note_on(
          "Most differing replies of %s differ only in case or punctuation.",
          unique(cells$expert[is_misspelt])
        ),
        "To ignore that, tidy each reply first, as with the `grade` of bandit_chat() and",
        "categorical = TRUE."
      )
    }
  )
}

bare_text <- function(text) {
  tolower(gsub("[^\\p{L}\\p{N}]+", "", as_utf8(as.character(text)), perl = TRUE))
}

reply_text <- function(reply) {
  most <- 40
  if (!is.character(reply)) {
    return(as.character(signif(reply, 3)))
  }
  quoted(ifelse(nchar(reply) > most, paste0(substr(reply, 1, most - 3), "..."), reply))
}

agreement_note <- function(fit) {
  known <- which(!is.na(fit$agreement))
  if (length(known) > 0 && !anyNA(fit$group_names)) {
    shares <- sprintf(
      "%s (%s)",
      percent_text(round(fit$agreement[known], 2)),
      quoted(fit$group_names[known])
    )
    sprintf("Agreement of the references with each other: %s.", some(shares))
  }
}

# With the references of one model, nothing shows how near other models lie to it.
lookalike_note <- function(fit) {
  if (length(fit$agreement) == 1 && !is.na(fit$agreement)) {
    sprintf(
      paste(
        "Another model would pass too, if it agreed with the references on over %s of these tasks.",
        "To rule out one that you suspect, give a reference for it as well."
      ),
      percent_text(round((1 - fit$method$tolerance) * fit$agreement, 2))
    )
  }
}

# A lone reference that never differed from itself may be a recording of a model that does.
frozen_reference_note <- function(fit) {
  is_lone <- tabulate(fit$exemplars$group, fit$k) == 1
  frozen <- which(is_lone & !(fit$agreement < 1) %in% TRUE)
  note_on(
    paste(
      "Reference %s never differed from itself. If its answers are recorded or cached, its model's",
      "own noise counts against the others, so give a second reference."
    ),
    fit$exemplars$expert[fit$exemplars$group %in% frozen]
  )
}
