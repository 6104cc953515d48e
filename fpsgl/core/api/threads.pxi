# Sharing a world between threads. Only batches release the GIL, and a world counts those that are running: while one
# reads, nothing may write, and while one writes, nothing may do either.

# Uses world

import threading

cdef enum:
    BLOCK = 256  # items. Threads take blocks in turn, which evens out the cheap and costly parts of a batch.
    MAX_THREADS = 256


cdef int read_threads(object threads) except -1:
    if not 1 <= operator.index(threads) <= MAX_THREADS:
        raise ValueError(f"threads must be from 1 to {MAX_THREADS}, not {threads}")
    return threads


@cython.internal
cdef class Batch:
    """Work on items that do not depend on each other."""
    cdef World world
    cdef Py_ssize_t count
    cdef int threads
    cdef bint has_workers

    cdef void work(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        pass

    def share(self, int thread):
        cdef Py_ssize_t start = thread * BLOCK
        with nogil:
            while start < self.count:
                self.work(start, min(start + BLOCK, self.count))
                start += self.threads * BLOCK

    cdef int run(self, int threads, bint writes) except -1:
        self.threads = max(1, min(threads, self.count // BLOCK))
        if writes:
            self.world.check_writable()
        else:
            self.world.check_readable()
        self.world.batches += 1
        self.world.batch_writes = writes
        try:
            self.run_stages()
        finally:
            # If an interrupt left threads running, the world stays claimed: an error for its user, but not a race.
            if not self.has_workers:
                self.world.batches -= 1
                self.world.batch_writes = False
        return 0

    cdef int run_stages(self) except -1:
        return self.on_each_thread(self.share)

    cdef int on_each_thread(self, object job) except -1:
        """Threads are made afresh, since a pool does not survive a fork."""
        cdef list started = []
        cdef int thread
        self.has_workers = True
        try:
            for thread in range(1, self.threads):
                started.append(threading.Thread(target=job, args=(thread,)))
                started[thread - 1].start()
            job(0)
        finally:
            for worker in started:
                if worker.ident is not None:
                    worker.join()
            self.has_workers = False
        return 0
