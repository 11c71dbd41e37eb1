import zipfile
from pathlib import Path

from hub_console import Client
from playwright.sync_api import expect


def test_an_admin_backs_up_and_sees_the_backup_and_its_seal(visit, language, site, admin):
    visitor = visit(language).sign_in(admin.token, "/admin/backups")
    visitor.press("back_up_now")
    row = visitor.page.locator("#backups tbody tr").first
    expect(row).to_contain_text(admin.name)
    expect(row).to_contain_text(visitor.says("age_minutes", count=0))
    file = Path(row.locator("code").inner_text())
    with zipfile.ZipFile(file) as archive:
        root = visitor.page.locator("#seal code").inner_text()
        assert f'"root": "{root}"' in archive.read("backup.json").decode()
    file.unlink()
    visitor.open("/admin/backups")
    expect(row).to_contain_text(visitor.says("backup_gone"))


def test_the_forms_need_their_csrf_value(site, admin):
    def when():
        jobs = site.schedule.list_jobs(site.operator)
        return next(job["when"] for job in jobs if job["name"] == "backup")

    before = len(site.backups.list_backups(site.operator))
    with Client(site, admin.token) as client:
        assert client.post("/admin/backups/now", data={"csrf": "0"}).status_code == 403
        assert len(site.backups.list_backups(site.operator)) == before
        assert client.send_form("/admin/backups/schedule", when="often").status_code == 400
        for wanted in ("7d", "off"):
            client.send_form("/admin/backups/schedule", when=wanted)
            assert when() == wanted
