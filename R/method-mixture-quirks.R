# What a mixture says when its groups may rest on a quirk of the table, and not on the answers.

quirk_notes <- function(fit) {
  shown <- function(tasks) in_words(quoted(id_text(tasks)))
  c(
    if (length(fit$set_aside) > 0) {
      sprintf(
        paste(
          "Left out, as no task: column %s. It would split the experts in a way that no other",
          "column bears out, as an id, a weight or a count does. To keep it, name it among the",
          "`tasks` of bandit_replay()."
        ),
        shown(fit$set_aside)
      )
    },
    if (length(fit$lone_task) > 0) {
      sprintf(
        paste(
          "Task %s alone tells some of the groups apart. If it is an id, a weight or a count,",
          "leave it out."
        ),
        shown(fit$lone_task)
      )
    },
    own_words_note(fit)
  )
}

# Two batches may write one option in two words, such as "0/1" and "het". Each group then has a word
# that it uses on most tasks, and that no other group ever does.
own_words_note <- function(fit) {
  least_share <- 0.05
  options <- fit$options
  tasks <- length(unique(options$task))
  if (tasks < 5) {
    return(NULL)
  }
  # By word, then group: its mean share of a task's answers.
  shares <- tapply(options$share, list(options$option, options$group), sum, default = 0) / tasks
  is_used <- shares > least_share
  is_own <- is_used & shares > 0.995 * rowSums(shares)
  owners <- which(colSums(is_own) > 0 & colSums(is_used) > 1)
  if (length(owners) >= 2) {
    words <- rownames(shares)[apply(is_own * shares, 2, which.max)[owners[1:2]]]
    groups <- colnames(shares)[owners]
    sprintf(
      paste(
        "Only group %s ever answers %s, and only group %s answers %s. If those mean the same,",
        "write them alike, since the groups rest on the difference."
      ),
      groups[1],
      quoted(words[1]),
      groups[2],
      quoted(words[2])
    )
  }
}
