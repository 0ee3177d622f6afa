# Add to .gitlab-ci.yml, and replace YOUR-ORG.
envlint:
  stage: test
  image: python:3.12
  script:
    # Pin a tag or a commit.
    - pip install --quiet "git+https://gitlab.com/YOUR-ORG/envlint.git@main"
    - >-
      envlint check
      --report gitlab=envlint-reports/code-quality.json
      --report junit=envlint-reports/junit.xml
      --report html=envlint-reports/envlint.html
  artifacts:
    when: always
    paths: [envlint-reports/]
    reports:
      codequality: envlint-reports/code-quality.json
      junit: envlint-reports/junit.xml
