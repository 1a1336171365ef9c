"""libmxnet -> operator registry -> op.h -> examples -> staged packages. See `scons -h`."""

import os
from dataclasses import replace
from pathlib import Path

from SCons.Script import ARGUMENTS, COMMAND_LINE_TARGETS, Environment, GetLaunchDir, GetOption, Help

from mxforge.config.scons_arguments import TARGETS, help_text, parse_arguments
from mxforge.fetch.downloads import NotDownloaded
from mxforge.support.errors import exit_on_user_error

if GetOption("help"):
    Help(help_text())
else:
    with exit_on_user_error():
        config, settings = parse_arguments(
            ARGUMENTS, COMMAND_LINE_TARGETS, os.environ, Path(GetLaunchDir())
        )
        dry_run = any(map(GetOption, ("no_exec", "question", "clean")))
        env = Environment(
            CONFIG=config,
            SETTINGS=replace(settings, dry_run=dry_run),
            tools=["base", "jobs", config.origin, "frontend", "staging", "julia", "wheel"],
        )
        try:
            libmxnet = env.Libmxnet()
        except NotDownloaded as missing:
            label = f"Downloading {missing}, on which the other steps depend"
            step = env.AlwaysBuild(env.Step(label, [settings.build_dir / "download"], [], dict))
            env.Default(env.Alias([*TARGETS, *COMMAND_LINE_TARGETS], step))
        else:
            frontend = env.Frontend(libmxnet)
            staged = env.Stage(libmxnet, frontend)
            env.Alias("install", staged)
            env.Alias("install", env.JuliaPackage(frontend.registry))
            env.Alias("wheel", env.Wheel(libmxnet, staged))
            env.Alias("libmxnet", env.Files([libmxnet.checked, *libmxnet.programs]))
            env.Alias("op.h", env.Files(frontend.generated_headers))
            env.Default(env.Alias("examples", env.Files(frontend.examples)))
