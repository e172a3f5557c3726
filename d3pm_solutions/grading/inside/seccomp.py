"""The system calls that are left to code under Landlock. Any other fails as "not implemented".

Landlock guards the contents of files. This list closes the rest: sockets, the permissions and
times of files, other processes, and whatever would outlive the process.
"""

import ctypes
import errno
import os
import socket
import struct
import termios
from collections.abc import Callable, Iterator

_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000
_MASKED_EQUAL = 7
_INT = 0xFFFFFFFF
_NEW_NAMESPACES = 0x7E020000

_HARMLESS = """
read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range
creat dup dup2 dup3 pipe pipe2 sendfile copy_file_range ftruncate fsync fdatasync fadvise64 flock
stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
getdents getdents64 getcwd chdir fchdir umask mkdir mkdirat rmdir unlink unlinkat rename renameat
renameat2 link linkat symlink symlinkat mknod mknodat
brk mmap munmap mremap mprotect madvise msync mincore membarrier mbind get_mempolicy set_mempolicy
fork vfork execve execveat wait4 waitid exit exit_group arch_prctl set_tid_address set_robust_list
rseq futex sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max
sched_get_priority_min getcpu getpriority getrlimit setrlimit getrusage times sysinfo uname
getpid getppid gettid getpgid getpgrp getsid getuid geteuid getgid getegid getresuid getresgid
getgroups getrandom
rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
restart_syscall pause alarm getitimer setitimer timer_create timer_settime timer_gettime
timer_delete nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time
poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt setsockopt
"""
# These succeed and do nothing, so that `shutil.copy`, `touch` and `unzip` work. A process that
# stays in its group is killed with it.
_IGNORED = """
chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes utimensat futimesat
listxattr llistxattr flistxattr setsid setpgid setpriority
"""

Condition = tuple[int, int, int]  # an argument's place, a mask, and what the masked bits must be


def prepare(guards_truncation: bool, guards_signals: bool) -> Callable[[], None]:
    """Returns what puts a process under the filter. The flags say what Landlock does itself."""
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError as error:
        raise OSError("libseccomp is not installed") from error
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(_FAIL_WITH | errno.ENOSYS))

    def add(action: int, name: str, condition: Condition | None = None) -> None:
        # A negative number is a call that this processor or this libseccomp lacks.
        if (number := library.seccomp_syscall_resolve_name(name.encode())) >= 0:
            place, mask, value = condition or (0, 0, 0)
            test = struct.pack("IIQQ", place, _MASKED_EQUAL, mask, value & mask)
            if library.seccomp_rule_add_array(rules, action, number, bool(condition), test):
                raise OSError(f"libseccomp refuses the rule for {name}")

    for name in _HARMLESS.split():
        add(_ALLOW, name)
    for name, condition in _conditional(guards_truncation):
        add(_ALLOW, name, condition)
    for name in _IGNORED.split():
        add(_FAIL_WITH | 0, name)
    add(_FAIL_WITH | errno.EACCES, "socket")
    add(_FAIL_WITH | errno.EOPNOTSUPP, "fallocate")  # it could fill the disk between two looks

    def load() -> None:
        for name in ("kill", "tgkill"):
            add(_ALLOW, name, None if guards_signals else (0, _INT, os.getpid()))
        if library.seccomp_load(rules):
            raise OSError("this kernel refuses a seccomp filter")

    return load


def _conditional(guards_truncation: bool) -> Iterator[tuple[str, Condition | None]]:
    yield "clone", (0, _NEW_NAMESPACES, 0)
    yield "socketpair", (1, 0xF, socket.SOCK_STREAM)  # one for datagrams can send to any path
    for name in ("prlimit64", "sched_setaffinity"):
        yield name, (0, _INT, 0)  # of this process only
    for option in (15, 16):  # a thread's name
        yield "prctl", (0, _INT, option)
    # Descriptors, flags and locks. Not F_SETOWN, which aims a signal at any process.
    for command in (*range(8), 1030):
        yield "fcntl", (1, _INT, command)
    for request in ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX"):
        yield "ioctl", (1, _INT, getattr(termios, request))
    for name, place in (("open", 1), ("openat", 2)):  # O_TRUNC empties even a file opened to read
        yield name, (place, os.O_TRUNC, 0)
        yield name, (place, os.O_ACCMODE, os.O_WRONLY)
        yield name, (place, os.O_ACCMODE, os.O_RDWR)
    if guards_truncation:
        yield "truncate", None
