"""A process that keeps a program's modules loaded, and forks a fresh copy of itself for each run.

    caller ---- arguments, folder, environment, open files ----> resident
                                                                    | fork
    caller <--- the copy's process id, then its exit code ------ supervisor
                                                                    | fork
                                                                   copy: runs the program's `main()`

The resident itself never runs the program, so nothing of one run reaches the next. A program is a file with
`main()`, and `load()`, which returns the data files that it read.
There are two: `fixer-bot review`, and mypy.
"""
