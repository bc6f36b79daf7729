"""An agent-env sandbox that builds each image, and runs its CMD in a container."""

from pytest_rea.bundles.host_sandbox import HostProvider, HostSandbox, unpack_context
from tests.images.buildah import build, create_container, inspect_image, remove, run_command


class BuildahSandbox(HostSandbox):
    type = "buildah"
    container = None

    def command(self, image, context, variables):
        unpack_context(image, context)
        built = build(context)
        self.container = create_container(built)
        return run_command(self.container, inspect_image(built)["config"]["Cmd"], variables)

    def stop(self):
        super().stop()
        if self.container:
            remove(self.container)


class BuildahProvider(HostProvider):
    sandbox_class = BuildahSandbox
