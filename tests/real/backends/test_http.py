"""The http backend, and the recipe for backends that statemig does not speak."""

import json
import re
import ssl
from pathlib import Path

import contract
import lab
from emulators.front import Reply
from emulators.http import Http
from emulators.loopback import authority
from lab import OLD, OLD_TERRAFORM, STATEMIG, TERRAFORM, Root, Run, is_new_state, plugins


class HttpBackend(contract.Contract, lab.BackendCase):
    emulator = Http
    workspaces = ["default"]

    def url_flags(self, root: Root) -> list[str]:
        return [f"--backend-config=lock_address={root.url}", f"--backend-config=unlock_address={root.url}"]

    def test_a_write_that_took_no_lock_stands(self) -> None:
        """The protocol has no conditional write, so this holds only up to a last look."""
        root = self.root(lock_address=None, unlock_address=None)
        theirs = OLD.replace(b'"serial": 7', b'"serial": 8')

        def write_once_it_is_backed_up(request, forward):
            if list(root.folder.glob("*.backup")):
                self.backend.put(root.key, theirs)
            return forward(request)

        with self.hooked(write_once_it_is_backed_up):
            root.upgrade().exits(1).says("its write stands")
        self.assertEqual(root.stored(), theirs)

    def test_a_silent_server_stops_no_other_state(self) -> None:
        self.check_a_silent_server_stops_no_other_state()

    def test_a_url_is_not_written_until_its_lock_is_known(self) -> None:
        root = self.root()
        other = self.root()
        root.statemig("upgrade", root.url).exits(1).says("lock_address=")
        self.assertEqual(root.stored(), OLD)
        root.statemig("upgrade", root.url, other.url, *self.url_flags(root)).exits(1).says("one URL at a time")
        root.statemig("upgrade", other.url, "--backend-config", "lock_address=").exits(0)

    def test_the_backup_is_a_private_file_in_the_root_module(self) -> None:
        root = self.root()
        run = root.statemig("upgrade", root.folder.as_posix(), "--remote", "--format", "json").exits(0)
        backup = Path(run.files()[0]["backup"])
        self.assertEqual(backup.parent, root.folder)
        self.assertEqual(backup.read_bytes(), OLD)
        self.assertEqual(backup.stat().st_mode & 0o777, 0o600)

    def test_a_password_in_the_address_is_used_and_never_shown(self) -> None:
        root = self.root()
        no_variables = {"TF_HTTP_USERNAME": None, "TF_HTTP_PASSWORD": None}
        for password, status in (("wrong-word", 1), (self.backend.password, 0)):
            url = root.url.replace("://", f"://{self.backend.username}:{password}@")
            run = root.statemig("upgrade", url, "--backend-config", "lock_address=", **no_variables)
            run.exits(status).hides(password)
            self.assertEqual(list(root.folder.glob(f"*{password}*")), [])

    def tls_root(self, **settings: object) -> Root:
        root = self.root(**settings)
        root.settings["address"] = f"https://localhost:8443/{root.name}"
        root.configure("new")
        return root

    def test_tls_trusts_what_terraform_trusts(self) -> None:
        with self.tls_front(authority().server_context(["localhost"])):
            self.check_the_system_s_authorities_are_trusted_beside_ssl_cert_file(self.tls_root())
            self.tls_root(skip_cert_verification=True).upgrade().exits(0)
        self.root().upgrade(SSL_CERT_FILE="/dev/null", SSL_CERT_DIR="/dev/null").exits(0)

    def test_a_client_certificate_is_shown_to_a_server_that_asks(self) -> None:
        context = authority().server_context(["localhost"])
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_verify_locations(authority().file)
        certificate, key = authority().client_identity()
        trust = {"client_ca_certificate_pem": authority().file.read_text()}
        with self.tls_front(context):
            self.tls_root(client_certificate_pem=certificate, client_private_key_pem=key, **trust).upgrade().exits(0)
            self.tls_root(client_private_key_pem=key, **trust).upgrade().exits(1).says("TLS cannot be set up")

    def test_a_redirected_write_is_not_taken_for_done(self) -> None:
        root = self.root()
        moved = Reply(302, headers={"Location": root.url})
        with self.hooked(lambda request, forward: moved if is_new_state(request) else forward(request)):
            self.assertEqual(root.upgrade().exits(1).says("redirects").statuses(), ["refused"])

    def test_a_live_lock_of_another_pid_namespace_is_not_taken_over(self) -> None:
        root = self.root()
        runs = []

        def run_in_a_container(request, forward):
            if is_new_state(request) and not runs:
                runs.append(None)
                runs.append(Run(["unshare", "--pid", "--fork", STATEMIG, "upgrade", ".", "--remote"], root.folder, {}))
            return forward(request)

        with self.hooked(run_in_a_container):
            root.upgrade().exits(0)
        runs[1].exits(1).says("locked by")

    def test_the_recipe_for_other_backends_runs_and_a_second_run_harms_nothing(self) -> None:
        manual = (Path(__file__).parents[3] / "docs/backends.md").read_text()
        recipe = re.search(r"```sh\n(.*?)```", manual[manual.index("## Other backends") :], re.DOTALL)[1]
        root = self.root()
        root.init(OLD_TERRAFORM)
        programs = root.folder.parent / "bin"
        programs.mkdir()
        (programs / "terraform-0.11").symlink_to(OLD_TERRAFORM)
        (programs / "terraform").symlink_to(TERRAFORM)
        (programs / "statemig").symlink_to(STATEMIG)
        variables = {"PATH": f"{programs}:/usr/bin:/bin", "TF_CLI_ARGS_init": f"-plugin-dir={plugins()}"}

        Run(["bash", "-c", recipe], root.folder, variables).exits(0)
        root.plans_nothing()
        upgraded = root.stored()
        self.assertEqual(json.loads(upgraded)["resources"][0]["name"], "x")
        backup = (root.folder / "old.json").rename(root.folder / "kept.json")
        (root.folder / "new.json").unlink()

        init = ["init", "-reconfigure", f"-plugin-dir={plugins()}"]
        root.terraform(*init, release=OLD_TERRAFORM).exits(1).says("future Terraform version")
        Run(["bash", "-c", recipe], root.folder, variables).exits(1).says("error: old.json")
        self.assertEqual(root.stored(), upgraded)

        root.terraform("state", "push", "-force", backup.name, release=OLD_TERRAFORM).exits(0)
        root.init(OLD_TERRAFORM)
        root.terraform("plan", "-detailed-exitcode", release=OLD_TERRAFORM).exits(0)
