# A file of records that grows by appending. docs/study-format.md describes it.

records_title <- charToRaw("banditclust checkpoint\n")
record_head_size <- 24

# The size and checksum of the record, and a checksum of those two: without it, a damaged size
# would pass for a record that a kill has cut short.
record_head <- function(size, sum) {
  writeBin(c(size, sum, checksum(c(size, sum))), raw(), 8, "little")
}

pack_record <- function(record) {
  body <- serialize(record, NULL, version = 3)
  c(record_head(as.double(length(body)), checksum_of_bytes(body)), body)
}

# Both return the file's new size.
start_records <- function(path, record) {
  bytes <- c(records_title, pack_record(record))
  write_atomically(path, bytes)
  length(bytes)
}

append_record <- function(path, record, size) {
  bytes <- pack_record(record)
  changing(path, {
    stopifnot("Something else has changed it, such as a second run." = file.size(path) == size)
    write_bytes(bytes, file(path, "ab"), function() file.size(path) == size + length(bytes))
  })
  size + length(bytes)
}

# All whole records. A last one that is cut short was in flight, and is left out.
read_records <- function(path) {
  refuse_file <- function(why) {
    fail("checkpoint", "{.file {path}} {why}.", i = "Keep it, and give another path.")
  }
  connection <- file(path, "rb", raw = TRUE)
  on.exit(close(connection))
  if (!identical(readBin(connection, "raw", length(records_title)), records_title)) {
    refuse_file("is damaged, or is not a checkpoint of a run")
  }
  records <- list()
  while (length(head <- readBin(connection, "raw", record_head_size)) == record_head_size) {
    stated <- readBin(head, "double", 2, 8, endian = "little")
    if (!identical(head, record_head(stated[1], stated[2]))) {
      refuse_file("is damaged")
    }
    body <- readBin(connection, "raw", stated[1])
    if (length(body) < stated[1]) {
      break
    }
    if (checksum_of_bytes(body) != stated[2]) {
      refuse_file("is damaged")
    }
    records[[length(records) + 1]] <- from_bytes(body)
  }
  if (length(records) == 0) {
    refuse_file("is damaged")
  }
  records
}
