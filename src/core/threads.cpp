#include "core/threads.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <system_error>
#include <thread>
#include <vector>

namespace banditclust {

void run_jobs(std::size_t jobs, int threads,
              const std::function<void(std::size_t, const Poll&)>& job, const Poll& poll) {
  constexpr std::chrono::milliseconds kPollEvery{50};
  std::atomic<std::size_t> next{0};
  std::atomic<bool> stop{false};
  const Poll worker_poll = [&stop] {
    if (stop) throw Cancelled{};
  };
  const auto work = [&] {
    try {
      for (std::size_t number = next++; number < jobs && !stop; number = next++) {
        job(number, worker_poll);
      }
    } catch (const Cancelled&) {
      // The caller already has the reason.
    }
  };
  // Not std::async(): in libc++ it waits for ever for a thread that could not start.
  std::vector<std::thread> workers;
  std::vector<std::future<void>> ends;
  const auto join = [&] {
    stop = true;
    for (std::thread& worker : workers) worker.join();
  };
  try {
    while (workers.size() < std::min<std::size_t>(jobs, threads)) {
      std::packaged_task<void()> task(work);
      ends.push_back(task.get_future());
      workers.emplace_back(std::move(task));
    }
    for (auto& end : ends) {
      while (end.wait_for(kPollEvery) != std::future_status::ready) poll();
      end.get();
    }
  } catch (const std::system_error& failure) {
    join();
    throw NoThreads(failure.what());
  } catch (...) {
    join();
    throw;
  }
  join();
}

}  // namespace banditclust
