import os
import sys
import time

if __name__ == "__main__" and not os.fork():  # the parent returns at once, so no hook has it as a child
    started = time.time_ns()
    from narness.warm.server import Server

    root, path, inode, descriptor = sys.argv[1:]
    Server(root, path, int(inode), int(descriptor), started).serve()
