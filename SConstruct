"""libmxnet -> operator registry -> op.h -> examples -> staged packages. See `scons -h`."""

import os
from pathlib import Path

from SCons.Script import ARGUMENTS, COMMAND_LINE_TARGETS, Environment, GetLaunchDir, GetOption, Help

from mxforge.config.scons_arguments import help_text, parse_arguments
from mxforge.support.errors import exit_on_user_error

if GetOption("help"):
    Help(help_text())
else:
    with exit_on_user_error():
        config, settings = parse_arguments(
            ARGUMENTS, COMMAND_LINE_TARGETS, os.environ, Path(GetLaunchDir())
        )
        env = Environment(
            CONFIG=config,
            SETTINGS=settings,
            tools=["base", f"origin_{config.origin}", "frontend", "staging"],
        )
        libmxnet = env.Libmxnet()
        frontend = env.Frontend(libmxnet)
        staged = env.Stage(libmxnet, frontend)

        env.Alias("libmxnet", env.Files([libmxnet.checked, *libmxnet.programs]))
        env.Alias("op.h", env.Files(frontend.generated_headers))
        env.Default(env.Alias("examples", env.Files(frontend.examples)))
        env.Alias("install", staged)
