import pytest

from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.core.errors import InputError


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ('opcua: {users: ["plc:hunter2"]}', "give keys"),
        ('cell: {opcua_servers: ["opc.tcp://plc:hunter2@127.0.0.1:4840"]}', "give keys"),
        ('mqtt: "mqtt://cell:hunter2@127.0.0.1"', "give keys"),
        ('mqtt: {user: cell, password_env: "hunter2!"}', "bare name"),
        ("mqtt: {user: cell, password_env: $MQTT_PASSWORD}", "bare name"),
    ],
)
def test_a_misplaced_password_is_refused_and_not_repeated(text, remedy, tmp_path):
    (tmp_path / "job.yaml").write_text(text)
    with pytest.raises(InputError, match=remedy) as refusal:
        load_recipe(str(tmp_path / "job.yaml"))
    assert "hunter2" not in str(refusal.value).replace(str(tmp_path), "")
