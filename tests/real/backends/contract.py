"""What must hold of every backend."""

import collections
import itertools
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

from emulators.front import Reply, Request, Responder
from emulators.loopback import wait_until
from lab import OLD, OLD_TERRAFORM, RESOURCE, STATEMIG, TERRAFORM, Root, is_new_state

# From its request on, an outage loses every reply and then lets nothing through.
FAULTS = ("error", "lost reply", "denial", "outage", "kill")


class Victim:
    """An upgrade whose request of this number meets a fault."""

    def __init__(self, root: Root, fault: str, number: int) -> None:
        self.root = root
        self.fault = fault
        self.number = number
        self.numbers = itertools.count()
        self.process: subprocess.Popen | None = None
        self.has_struck = False
        self.is_over = False

    def answer(self, request: Request, forward: Responder) -> Reply | None:
        number = next(self.numbers)
        if self.is_over or number < self.number:
            return forward(request)
        if number > self.number:
            return None if self.fault == "outage" else forward(request)
        self.has_struck = True
        if self.fault == "error":
            return Reply(500)
        if self.fault == "denial":
            return Reply(403)
        forward(request)
        if self.fault == "kill":
            wait_until(lambda: self.process is not None, "the process")
            self.process.kill()
        return None

    def run(self) -> tuple[int, str]:
        command = [STATEMIG, "upgrade", ".", "--remote", "--format", "json"]
        self.process = subprocess.Popen(
            command, cwd=self.root.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        report, _ = self.process.communicate()
        self.is_over = True
        return self.process.returncode, report


class Contract:
    """It is mixed into the BackendCase of each backend."""

    workspaces = ["default", "prod"]

    def url_flags(self, root: Root) -> list[str]:
        """What a write needs beside the state's URL."""
        return []

    def check_is_finished(self, root: Root, new: bytes) -> None:
        self.assertEqual(root.stored(), new)
        self.assertFalse(self.backend.is_locked(root.key))

    def test_terraform_plans_nothing_in_each_workspace_and_restore_gives_back_the_bytes(self) -> None:
        root = Root(self.backend)
        root.configure("old")
        root.init(OLD_TERRAFORM)
        for workspace in self.workspaces:
            if workspace != "default":
                root.terraform("workspace", "new", workspace, release=OLD_TERRAFORM, TF_CLI_ARGS="").exits(0)
            root.terraform("apply", "-auto-approve", release=OLD_TERRAFORM).exits(0)
        keys = [self.backend.key(root.name, workspace) for workspace in self.workspaces]
        old = [self.backend.read(key) for key in keys]
        everything = self.backend.keys()

        asked = len(self.backend.front.requests)
        self.assertEqual(root.statemig("upgrade", ".", "--format", "json").exits(1).statuses(), ["not-reached"])
        self.assertEqual([r.target for r in self.backend.front.requests[asked:] if root.is_concerned(r)], [])
        self.assertEqual(root.upgrade("--check").exits(2).statuses(), ["pending"] * len(keys))
        root.statemig("validate", ".", "--remote").exits(0)
        self.assertEqual(self.backend.keys(), everything)
        self.assertEqual([self.backend.read(key) for key in keys], old)

        self.assertEqual(root.upgrade().exits(0).statuses(), ["upgraded"] * len(keys))
        self.assertEqual(root.upgrade("--check").exits(0).statuses(), ["current"] * len(keys))
        root.configure("new")
        root.init()
        for workspace in self.workspaces:
            root.plans_nothing(workspace)
        if len(self.workspaces) > 1:
            listed = root.terraform("workspace", "list").exits(0).out
            self.assertEqual(re.findall(r"^[* ] (\S+)$", listed, re.MULTILINE), self.workspaces)

        root.statemig("restore", ".", "--remote", "--dry-run").exits(0).says("would be restored")
        root.statemig("restore", ".", "--remote").exits(0)
        self.assertEqual([self.backend.read(key) for key in keys], old)
        self.assertFalse(any(self.backend.is_locked(key) for key in keys))

    def test_a_url_is_upgraded_and_restored(self) -> None:
        root = self.root()
        (root.folder / "main.tf").unlink()
        flags = self.url_flags(root)
        root.statemig("upgrade", root.url, "--check").exits(2)
        root.statemig("upgrade", root.url, *flags).exits(0).says(".statemig-7.backup")
        root.statemig("upgrade", root.url, "--check").exits(0)
        root.statemig("restore", root.url, *flags).exits(0)
        self.assertEqual(root.stored(), OLD)
        root.statemig("upgrade", root.url, *flags).exits(0).says(".statemig-7.backup")

    def test_out_makes_a_new_state_that_terraform_reads(self) -> None:
        root = Root(self.backend)
        (root.folder / "old.json").write_bytes(OLD)
        root.statemig("upgrade", root.url, "--dry-run").exits(1).says("there is no")
        root.statemig("upgrade", "old.json", "--out", root.url, *self.url_flags(root)).exits(0)
        root.init()
        root.plans_nothing()

    def test_the_lock_of_terraform_stops_us(self) -> None:
        root = self.root()
        root.upgrade().exits(0)
        wait = "touch started; for i in $(seq 1200); do [ -e go ] || sleep 0.1; done"
        waiting = f'resource "terraform_data" "y" {{\n provisioner "local-exec" {{\n command = "{wait}"\n }}\n}}\n'
        root.configure("new", RESOURCE + waiting)
        root.init()
        with subprocess.Popen([TERRAFORM, "apply", "-auto-approve"], cwd=root.folder, stdout=subprocess.DEVNULL) as apply:
            try:
                wait_until((root.folder / "started").exists, "Terraform to apply")
                root.upgrade().exits(1).says("locked by").says("OperationTypeApply")
                root.statemig("restore", ".", "--remote", "--force").exits(1).says("locked by")
                self.assertTrue(self.backend.is_locked(root.key))
            finally:
                (root.folder / "go").touch()
        self.assertEqual(apply.returncode, 0)

    def test_our_lock_stops_terraform(self) -> None:
        root = Root(self.backend)
        root.init()
        self.backend.put(root.key, OLD)
        plans = []

        def plan_before_the_write(request: Request, forward: Responder) -> Reply:
            if is_new_state(request) and not plans:
                plans.append(None)
                plans.append(root.terraform("plan"))
            return forward(request)

        with self.hooked(plan_before_the_write):
            root.upgrade().exits(0)
            wait_until(lambda: len(plans) == 2, "the plan")
        plans[1].exits(1).says("Error acquiring the state lock").says("statemig")
        root.init()
        root.plans_nothing()

    def test_a_fault_at_any_request_leaves_a_whole_state_and_the_next_run_finishes(self) -> None:
        clean = self.root()
        clean.upgrade().exits(0)
        new = clean.stored()
        numbers = range(len(self.requests_of(clean)))
        victims = [Victim(self.root(), fault, number) for fault in FAULTS for number in numbers]

        def dispatch(request: Request, forward: Responder) -> Reply | None:
            victim = next((victim for victim in victims if victim.root.is_concerned(request)), None)
            return victim.answer(request, forward) if victim else forward(request)

        def check(victim: Victim) -> None:
            status, report = victim.run()
            case = f"{victim.fault} at request {victim.number}: {report}"
            root = victim.root
            self.assertTrue(victim.has_struck, case)
            self.assertIn(root.stored(), [OLD, new], case)
            if victim.fault in ("error", "lost reply"):
                self.assertEqual(status, 0, case)
            if status == 0:
                self.check_is_finished(root, new)
            if root.stored() == new:
                self.assertNotIn('"refused"', report, case)
            root.upgrade("--lock-timeout", "60s").exits(0)
            self.check_is_finished(root, new)
            root.statemig("restore", ".", "--remote").exits(0)
            self.assertEqual(root.stored(), OLD, case)

        with self.hooked(dispatch), ThreadPoolExecutor(len(numbers)) as pool:
            list(pool.map(check, victims))

    def test_a_run_outlasts_a_server_that_throttles_and_loses_a_reply_to_every_request(self) -> None:
        """This also reaches the requests that name no state, such as those for a token or a session."""
        root = self.root()
        tries = collections.Counter()

        def third_time_lucky(request: Request, forward: Responder) -> Reply | None:
            kind = (request.method, request.target, request.headers.get("x-amz-target"))
            tries[kind] += 1
            if tries[kind] == 1:
                return Reply(429, headers={"Retry-After": "0"})
            reply = forward(request)
            return None if tries[kind] == 2 else reply

        with self.hooked(third_time_lucky):
            self.assertEqual(root.upgrade().exits(0).statuses(), ["upgraded"])
        self.assertFalse(self.backend.is_locked(root.key))

    def test_a_write_that_took_no_lock_stands(self) -> None:
        root = self.root()
        theirs = OLD.replace(b'"serial": 7', b'"serial": 8')

        def write_first(request: Request, forward: Responder) -> Reply:
            if is_new_state(request):
                self.write_around_the_lock(root, theirs)
            return forward(request)

        with self.hooked(write_first):
            run = root.upgrade().exits(1).says("its write stands")
        self.assertEqual(run.statuses(), ["refused"])
        self.assertIn("not-written", run.codes())
        self.assertEqual(root.stored(), theirs)

    def write_around_the_lock(self, root: Root, content: bytes) -> None:
        self.backend.put(root.key, content)

    def test_a_lock_that_is_not_released_is_an_error_with_its_name(self) -> None:
        root = self.root()
        written = threading.Event()

        def deny_the_release(request: Request, forward: Responder) -> Reply:
            if written.is_set() and self.is_release(request):
                return Reply(403)
            if is_new_state(request):
                written.set()
            return forward(request)

        with self.hooked(deny_the_release):
            run = root.upgrade().exits(1).says("was not released")
        self.assertEqual(run.statuses(), ["upgraded"])
        [message] = [f["message"] for f in run.files()[0]["findings"] if f["code"] == "lock-not-released"]
        self.assertIn(root.name, message)
        if "terraform force-unlock" in message:
            self.assertTrue(self.backend.is_locked(root.key))
            root.init()
            root.terraform("force-unlock", "-force", message.split("force-unlock ")[1].strip("`")).exits(0)
            self.assertFalse(self.backend.is_locked(root.key))

    def is_release(self, request: Request) -> bool:
        return request.method in ("DELETE", "UNLOCK")

    def test_sixteen_states_are_worked_on_at_a_time_and_a_denied_one_stops_no_other(self) -> None:
        denied = self.root()
        roots = [self.root(denied.folder.parent) for _ in range(16)]
        together = threading.Barrier(16, timeout=15)

        def wait_for_all(request: Request, forward: Responder) -> Reply:
            if denied.is_concerned(request):
                # A server can repeat what it was sent.
                return Reply(403, repr(request.headers).encode())
            if is_new_state(request) and self.backend.front.hook is wait_for_all:
                together.wait()
            return forward(request)

        with self.hooked(wait_for_all):
            run = denied.statemig("upgrade", "..", "--remote", "--format", "json").exits(1)
        self.assertEqual(sorted(run.statuses()), ["not-reached"] + ["upgraded"] * len(roots))
        run.says("check the credentials")
        for request in self.requests_of(denied):
            if "authorization" in request.headers:
                run.hides(request.headers["authorization"].split()[-1])

    def check_a_silent_server_stops_no_other_state(self) -> None:
        silent = self.root()
        self.root(silent.folder.parent)
        over = threading.Event()

        def stay_silent(request: Request, forward: Responder) -> Reply | None:
            if not silent.is_concerned(request):
                return forward(request)
            over.wait()
            return None

        with self.hooked(stay_silent):
            run = silent.statemig("upgrade", "..", "--remote", "--format", "json")
            over.set()
        run.exits(1).says("gave no answer for 20 seconds")
        self.assertEqual(sorted(run.statuses()), ["not-reached", "upgraded"])
        self.assertEqual(len(self.requests_of(silent)), 2)


class Searchable:
    """What must hold of every backend that can list its states."""

    def prefix(self, folder: str) -> str:
        return self.backend.url(f"{folder}/")

    def test_a_prefix_yields_every_workspace_and_counts_what_it_passes_over(self) -> None:
        root = Root(self.backend)
        (root.folder / "main.tf").unlink()
        keys = [self.backend.key(f"{root.name}/a b", workspace) for workspace in self.workspaces]
        for key in keys:
            self.backend.put(key, OLD)
        prefix = keys[0][: keys[0].index(root.name)] + root.name
        self.backend.put(f"{prefix}/notes.txt", b"notes")
        command = ["upgrade", self.prefix(prefix), "--format", "json", *self.url_flags(root)]
        for status in ("upgraded", "current"):
            run = root.statemig(*command).exits(0).says("passed over 1 other object")
            self.assertEqual(sorted(file["path"] for file in run.files()), sorted(map(self.backend.url, keys)))
            self.assertEqual(run.statuses(), [status] * len(keys))
