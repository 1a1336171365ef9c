"""What SCons lacks: admitting compilers by memory, their order, launchers, and a trace.

SCons alone decides what is stale. This layer only runs the commands that SCons asks for.
"""
