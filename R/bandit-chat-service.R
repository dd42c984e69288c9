# Sends prompts to chats, in parallel and within their limits. ellmer's parallel_chat() takes one
# chat at a time, asks a service that stays unavailable for ever, and loses all of a call's replies
# to one that it cannot parse.

most_tries <- 5

is_rate_limited <- function(result) {
  inherits(result, "httr2_response") && httr2::resp_status(result) == 429
}

# The `result` of a finished `job` is a response or an error.
reply_or_error <- function(job, chat, prompt) {
  tryCatch(
    {
      if (!inherits(job$result, "httr2_response")) {
        stop(job$result)
      }
      c(chat_reply(chat, prompt, job$result), error = NA)
    },
    error = function(problem) {
      cause <- without_secrets(cli::ansi_strip(conditionMessage(problem)), job$request)
      list(reply = NA, cut = NA, error = cause)
    }
  )
}

# `send(chat, prompt, note)` takes positions. It passes each request's outcome to `note()` as soon
# as that is known: its `chat`, `prompt`, `reply`, `error`, and why it was `cut` short.
chat_service <- function(chats, prompts, max_active, rpm) {
  limit <- new_rate_limit(length(chats), max_active, rpm)
  pool <- NULL
  queue <- list()
  arrived <- list()

  start <- function(job) {
    arrive <- function(result) {
      limit$release()
      arrived[[length(arrived) + 1]] <<- c(job, list(result = result))
    }
    tryCatch(
      {
        job$request <- chat_request(chats[[job$chat]], prompts[[job$prompt]])
        promises::then(httr2::req_perform_promise(job$request, pool = pool), arrive, arrive)
      },
      error = arrive
    )
  }
  # NULL if the request has gone back into the queue.
  outcome_of <- function(job) {
    is_limited <- is_rate_limited(job$result)
    if (is_limited && limit$pause(job$chat, job$tries, httr2::resp_retry_after(job$result))) {
      queue <<- c(list(list(chat = job$chat, prompt = job$prompt, tries = job$tries + 1)), queue)
      return(NULL)
    }
    found <- reply_or_error(job, chats[[job$chat]], prompts[[job$prompt]])
    if (is.na(found$error)) {
      limit$forgive(job$chat)
    }
    c(job[c("chat", "prompt")], lapply(found, as.character))
  }
  take_arrivals <- function(note) {
    while (length(arrived) > 0) {
      outcome <- outcome_of(arrived[[1]])
      suspendInterrupts({
        arrived <<- arrived[-1]
        if (!is.null(outcome)) note(outcome)
      })
    }
  }

  function(chat, prompt, note) {
    # R would compile each of ellmer's coroutines anew, for most of a second.
    level <- compiler::enableJIT(0)
    on.exit(compiler::enableJIT(level))
    if (limit$active() == 0) {
      # A request that might share a connection would wait for the first reply to find out.
      pool <<- curl::new_pool(total_con = max_active, host_con = max_active, multiplex = FALSE)
    }
    queue <<- Map(list, chat = chat, prompt = prompt, tries = 1)
    while (length(queue) + length(arrived) + limit$active() > 0) {
      place <- Position(function(job) limit$admit(job$chat), queue)
      if (!is.na(place)) {
        job <- queue[[place]]
        queue <<- queue[-place]
        start(job)
      }
      # httr2 polls only when a connection stirs, which would leave a timeout unseen.
      curl::multi_run(0, pool = pool)
      later::run_now(if (is.na(place)) 0.02 else 0)
      take_arrivals(note)
    }
  }
}

# All chats share `max_active` and `rpm`, but each waits alone when its service asks it to.
new_rate_limit <- function(chats, max_active, rpm) {
  force(c(max_active, rpm))
  active <- 0
  sent <- double()
  paused_until <- double(chats)
  # One that is out of credit is refused however long it waits.
  is_refused <- logical(chats)
  now <- function() as.double(Sys.time())
  list(
    active = function() active,
    admit = function(chat) {
      if (active >= max_active || now() < paused_until[chat]) {
        return(FALSE)
      }
      sent <<- sent[sent > now() - 60]
      if (length(sent) >= rpm) {
        return(FALSE)
      }
      active <<- active + 1
      sent <<- c(sent, now())
      TRUE
    },
    release = function() active <<- active - 1,
    # After a 429 that `asked` for so many seconds, or NA. FALSE if a further try is of no use.
    pause = function(chat, tries, asked) {
      is_refused[chat] <<- is_refused[chat] || tries >= most_tries
      wait <- min(60, if (is.na(asked)) 2^tries / 2 else asked)
      paused_until[chat] <<- if (is_refused[chat]) 0 else max(paused_until[chat], now() + wait)
      !is_refused[chat]
    },
    forgive = function(chat) is_refused[chat] <<- FALSE
  )
}
